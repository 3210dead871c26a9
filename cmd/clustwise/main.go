// Command clustwise compares clusterings of a table and helps to choose one.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/clustwise/clustwise/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
