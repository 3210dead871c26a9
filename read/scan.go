package read

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Powers that are exact: 10^22 in a float64, and 5^27 in a uint64.
var (
	powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
		1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}
	powersOfFive = func() (powers [28]uint64) {
		powers[0] = 1
		for k := 1; k < len(powers); k++ {
			powers[k] = 5 * powers[k-1]
		}
		return powers
	}()
)

// scanNumber reads a plain decimal number from data[offset:], correctly rounded, and returns where it
// ends. It rejects what needs the general parser: extreme exponents, over 19 digits, and integers
// whose text has more information than their value (007, or an id of 16 digits).
func scanNumber(data []byte, offset int, mark byte) (v float64, end int, ok bool) {
	if offset >= len(data) {
		return 0, offset, false
	}
	var sign uint64
	if data[offset] == '-' {
		sign = 1
	}
	start := offset + int(sign)
	var digits uint64
	for end = start; end < len(data) && data[end]-'0' <= 9; end++ {
		digits = 10*digits + uint64(data[end]-'0')
	}
	count, exponent := end-start, 0
	if count > maxExactDigits || count > 1 && data[start] == '0' {
		return 0, end, false
	}
	if end < len(data) && data[end] == mark {
		start = end + 1
		digits, end = scanDigits(data, start, digits)
		count, exponent = count+end-start, start-end
		if count > 19 && countSignificantDigits(data[offset:end]) > 19 {
			return 0, end, false
		}
	}
	if end+1 < len(data) && data[end]|0x20 == 'e' {
		var power int
		power, end = scanExponent(data, end)
		exponent += power
	}
	switch {
	case count == 0:
		return 0, end, false
	case digits < 1<<53 && exponent <= 0 && -exponent < len(powersOfTen):
		v = float64(int64(digits)) / powersOfTen[-exponent]
	case digits < 1<<53 && exponent > 0 && exponent < len(powersOfTen):
		v = float64(int64(digits)) * powersOfTen[exponent]
	case digits > 0 && exponent <= 0 && -exponent < len(powersOfFive):
		v = divideByPowerOfTen(digits, -exponent)
	default:
		return 0, end, false
	}
	return math.Float64frombits(math.Float64bits(v) | sign<<63), end, true
}

// scanDigits appends the digits at data[offset:] to a number, eight at a time while 8 bytes remain.
func scanDigits(data []byte, offset int, number uint64) (_ uint64, end int) {
	const everyByte = 0x0101010101010101
	for offset+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[offset:]) ^ '0'*everyByte
		// The number of bytes before the first that is above 9.
		count := bits.TrailingZeros64((word+0x76*everyByte|word)&(0x80*everyByte)) / 8
		word <<= 64 - 8*uint(count)
		word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		number = number*powersOfFive[count]<<uint(count) + word*(10000<<32+1)>>32
		offset += count
		if count < 8 {
			return number, offset
		}
	}
	for ; offset < len(data) && data[offset]-'0' <= 9; offset++ {
		number = 10*number + uint64(data[offset]-'0')
	}
	return number, offset
}

// countSignificantDigits counts a number's digits from the first that is not 0.
func countSignificantDigits(number []byte) (count int) {
	for _, c := range number {
		if c-'0' <= 9 && (count > 0 || c != '0') {
			count++
		}
	}
	return count
}

// scanExponent reads up to three digits after the e at data[offset], and returns offset if there are none.
func scanExponent(data []byte, offset int) (power, end int) {
	start := offset + 1
	if data[start] == '-' || data[start] == '+' {
		start++
	}
	for end = start; end < min(len(data), start+3) && data[end]-'0' <= 9; end++ {
		power = 10*power + int(data[end]-'0')
	}
	switch {
	case end == start:
		return 0, offset
	case data[offset+1] == '-':
		return -power, end
	}
	return power, end
}

// divideByPowerOfTen returns digits / 10^k. Long division by 5^k gives 62 or 63 bits of the
// quotient, and the lowest records any remainder, so one rounding to 53 bits is exact.
func divideByPowerOfTen(digits uint64, k int) float64 {
	digitsShift, divisorShift := bits.LeadingZeros64(digits), bits.LeadingZeros64(powersOfFive[k])
	digits <<= uint(digitsShift)
	quotient, remainder := bits.Div64(digits>>2, digits<<62, powersOfFive[k]<<uint(divisorShift))
	if remainder != 0 {
		quotient |= 1
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023+divisorShift-digitsShift-62-k)<<52)
}
