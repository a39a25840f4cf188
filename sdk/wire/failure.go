package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// ErrGone reports that the process at the other end has closed the connection.
var ErrGone = errors.New("its process stopped answering")

// Code says what kind of failure a call met.
type Code = pb.Failure_Code

// The codes of a failure.
const (
	Refused     = pb.Failure_CODE_REFUSED     // the component works, but cannot do this job
	Broken      = pb.Failure_CODE_BROKEN      // it panicked, or broke the protocol
	Unsupported = pb.Failure_CODE_UNSUPPORTED // there is no such component or method
	Gone        = pb.Failure_CODE_GONE        // a kernel's process stopped answering
	Forgotten   = pb.Failure_CODE_FORGOTTEN   // the request left out what the plugin no longer keeps
)

// Failure is an error in the form in which it crosses between processes.
type Failure struct {
	Code    Code
	Message string
	Kernel  string // the kernel at fault, if it was not the component called
}

func (f *Failure) Error() string {
	if f.Kernel == "" {
		return f.Message
	}
	return fmt.Sprintf("kernel %q: %s", f.Kernel, f.Message)
}

// Is lets [ErrGone] be recognised after it has crossed.
func (f *Failure) Is(target error) bool { return target == ErrGone && f.Code == Gone }

// KernelError is a fault of one kernel in an expression.
type KernelError struct {
	Name string
	Err  error
}

func (e *KernelError) Error() string { return fmt.Sprintf("kernel %q: %v", e.Name, e.Err) }
func (e *KernelError) Unwrap() error { return e.Err }

// FailureOf classifies an error by the types in its chain. One with none of this package's is a refusal.
func FailureOf(err error) *Failure {
	f := &Failure{Code: Refused, Message: err.Error()}
	// The kernel's name moves from the message, whose other words stay, to its own field.
	blame := func(kernel string, named error, cause string) {
		f.Kernel, f.Message = kernel, strings.Replace(f.Message, named.Error(), cause, 1)
	}
	if fault, ok := errors.AsType[*KernelError](err); ok {
		blame(fault.Name, fault, fault.Err.Error())
	}
	if inner, ok := errors.AsType[*Failure](err); ok {
		if f.Code = inner.Code; inner.Kernel != "" {
			blame(inner.Kernel, inner, inner.Message)
		}
	}
	if errors.Is(err, ErrGone) {
		f.Code = Gone
	}
	return f
}

// EncodeFailure returns the message that reports an error.
func EncodeFailure(err error) *pb.Failure {
	f := FailureOf(err)
	return &pb.Failure{Code: f.Code, Message: strings.ToValidUTF8(f.Message, "\uFFFD"), Kernel: f.Kernel}
}

// DecodeFailure returns the error that a message reports.
func DecodeFailure(f *pb.Failure) *Failure {
	return &Failure{
		Code:    cmp.Or(f.GetCode(), Refused),
		Message: cmp.Or(f.GetMessage(), "failed without a message"),
		Kernel:  f.GetKernel(),
	}
}

// transportError classifies an error of gRPC's own.
func transportError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch s := status.Convert(err); s.Code() {
	case codes.Unavailable, codes.Canceled: // The latter is for a connection that the host has given up.
		return ErrGone
	case codes.DeadlineExceeded: // gRPC may notice the deadline just before the context does.
		return context.DeadlineExceeded
	case codes.Unimplemented:
		return &Failure{Code: Unsupported, Message: s.Message()}
	default:
		return &Failure{Code: Broken, Message: s.Message()}
	}
}

// Recover turns a panic into an error, when it is deferred. The stack goes to the debug log.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		hclog.L().Debug("panic", "stack", string(debug.Stack()))
		*err = &Failure{Code: Broken, Message: fmt.Sprintf("panic: %v", cause)}
	}
}
