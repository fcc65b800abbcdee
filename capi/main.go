// Command capi is the C ABI of macrame, built with -buildmode=c-shared and
// documented in macrame.h. It only carries values across; the operations are
// in capi/ops.
package main

// #cgo CFLAGS: -std=c23
// #include "glue.h"
import "C"

import (
	"runtime/cgo"
	"runtime/debug"
	"time"
	"unsafe"

	"macrame/capi/ops"
	"macrame/internal/fault"
)

func main() {}

// Large arrays are off the heap, which is therefore small enough that the
// default pace would collect after every few calls.
func init() { debug.SetGCPercent(200) }

//export goFind
func goFind(name *C.char) C.int { return C.int(ops.Find(C.GoString(name))) }

//export goCall
func goCall(operation C.int, args *C.macrame_value, count C.int64_t, reply *C.macrame_reply) (status C.int) {
	call := ops.NewCall(int(operation))
	defer recoverInto(reply, &status)
	collectReleased()
	call.Args = decodeValues(call.Args, unsafe.Slice(args, count), 0)
	if !call.Start() {
		reply.job = C.uintptr_t(cgo.NewHandle(call))
		return C.MACRAME_RUNNING
	}
	return answer(call, reply)
}

//export goWait
func goWait(reply *C.macrame_reply, milliseconds C.int) (status C.int) {
	defer recoverInto(reply, &status)
	job := cgo.Handle(reply.job)
	call := job.Value().(*ops.Call)
	if !call.Wait(time.Duration(milliseconds) * time.Millisecond) {
		done, total := call.Progress()
		reply.done, reply.total = C.int64_t(done), C.int64_t(total)
		return C.MACRAME_RUNNING
	}
	job.Delete()
	reply.job = 0
	return answer(call, reply)
}

//export goCancel
func goCancel(reply *C.macrame_reply) {
	if reply.job != 0 {
		cgo.Handle(reply.job).Value().(*ops.Call).Cancel()
	}
}

// answer writes the outcome of an ended call into reply.
func answer(call *ops.Call, reply *C.macrame_reply) C.int {
	defer call.Close()
	result, err := call.Outcome()
	if err != nil {
		return fail(reply, err)
	}
	out := encoder{reply: reply, call: call}
	out.value(&reply.value, result)
	return C.MACRAME_DONE
}

func fail(reply *C.macrame_reply, err *fault.Error) C.int {
	C.macrame_finish(reply)
	reply.used = 0
	out := encoder{reply: reply}
	out.value(&reply.value, []any{string(err.Kind), err.Message, err.Facts})
	return C.MACRAME_FAILED
}

func recoverInto(reply *C.macrame_reply, status *C.int) {
	if r := recover(); r != nil {
		*status = fail(reply, fault.FromPanic(r))
	}
}
