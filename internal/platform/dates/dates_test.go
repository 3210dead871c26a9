package dates

import "testing"

func TestConstants(t *testing.T) {
	for days, expected := range map[float64]string{
		SpreadsheetEpoch: "1899-12-30", FirstDay: "1600-01-01", EndDay: "2301-01-01",
	} {
		if actual := Format(days, false); actual != expected {
			t.Errorf("Format(%v) = %s, expected %s", days, actual, expected)
		}
	}
}

func TestFromCompact(t *testing.T) {
	if days, ok := FromCompact(20240229); days != 19782 || !ok {
		t.Errorf("FromCompact(20240229) = %v, %v, expected 19782", days, ok)
	}
	for _, number := range []float64{20230229, 20241301, 20240100, 20240131.5, 18991231} {
		if _, ok := FromCompact(number); ok {
			t.Errorf("FromCompact accepts %v", number)
		}
	}
}
