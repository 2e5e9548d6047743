"""What each problem that the CPU's checks record means, and how to mend it.

finding_words.py fills in the fields.
"""

from typing import Literal, NamedTuple


class Problem(NamedTuple):
    rank: Literal["bug", "hazard", "idiom"]
    """A hazard is only ever a warning. An idiom works on today's GPUs."""
    kind: str
    message: str


_PAIR = "This thread {touches}, which {other} {other_did}"

_UNWRITTEN = (
    "Kernel `{producer}`, launched here, never writes {elements}, yet the program goes on to use "
    "{them}. {reach}"
)
_ROUND_UP = (
    "The grid is too small: round the number of blocks up, as in (n + threads - 1) / threads, or "
    "loop over the array."
)
_SHORT = (
    "{{array}}, for {{count}} elements of {{item_bytes}} bytes, so the rest {}. Sizes count in "
    "bytes: {{sizeof}}?"
)
_NEVER_FETCHED = Problem(
    "hazard",
    "unwritten result",
    "The program failed, and what kernel `{producer}`, launched here, wrote to {array} was never "
    "copied back. If the host needs it, add a cudaMemcpy with cudaMemcpyDeviceToHost.",
)
_UNINITIALISED = Problem(
    "bug", "uninitialised read", "This thread {touches}, which nothing has written. {initialise}"
)
_CONVERT = "which is undefined. A GPU usually gives {on_gpu}, and the CPU target something else. "

PROBLEMS = {
    "out of bounds": Problem(
        "bug",
        "out-of-bounds {access}",
        "This thread {touches}, {overrun}. Check the index against the size.",
    ),
    "misaligned": Problem(
        "bug",
        "misaligned {access}",
        "This thread {does} at offset {offset}. On a GPU an address must be a multiple of its "
        "type's alignment.",
    ),
    "misaligned vector": Problem(
        "bug",
        "misaligned {access}",
        "This thread {verb} a `{type}` at {size} bytes past a multiple of {limit}. On a GPU an "
        "address must be a multiple of its type's alignment.",
    ),
    "subscript": Problem(
        "bug",
        "out-of-bounds {access}",
        "This thread uses index {value} in {axis}, which has {extent} elements. Check the index "
        "against the size.",
    ),
    "local overrun": Problem(
        "bug",
        "out-of-bounds {access}",
        "This thread {verb} a `{type}` outside the local variable or array that its pointer came "
        "from. Check the index against the size.",
    ),
    "index overflow": Problem(
        "bug",
        "index overflow",
        "This thread {does} far outside its array, since {value} does not fit `{type}`{where}. "
        "Compute the index in size_t, with a cast before the first operation.",
    ),
    "index below zero": Problem(
        "bug",
        "out-of-bounds {access}",
        "This thread {verb} at an unsigned index that went below 0, and so became about 4 billion. "
        "threadIdx and blockIdx are unsigned, so i - 1 >= 0 always holds for them: test i > 0, or "
        "keep the index in an int.",
    ),
    "cast out of range": Problem(
        "hazard",
        "undefined conversion",
        "This thread converts {value} to `{type}`, where it does not fit, "
        + _CONVERT
        + "Clamp it first with fminf and fmaxf, or convert to a wider type.",
    ),
    "cast of NaN": Problem(
        "hazard",
        "undefined conversion",
        "This thread converts NaN to `{type}`, "
        + _CONVERT
        + "Look for 0 / 0 or a root of a negative number, or test it with isnan first.",
    ),
    "shift out of range": Problem(
        "hazard",
        "undefined shift",
        "This thread shifts a {limit}-bit `{type}` by {value}, which is undefined. A GPU usually "
        "shifts every bit out, and the CPU target does not. Shift a wider type, as in 1ULL << n, "
        "or treat that count apart.",
    ),
    "unset local": Problem(
        "bug", "uninitialised read", "This thread {touches} before it is set. {initialise}"
    ),
    "unfilled fragment": Problem(
        "bug",
        "uninitialised read",
        "The fragment `{name}` was never filled, and holds arbitrary values on a GPU. Call "
        "fill_fragment or load_matrix_sync on it first.",
    ),
    "frame too large": Problem(
        "bug",
        "too much local memory",
        "Each thread needs about {amount} of local memory, and a GPU allows 512 KB, so the launch "
        "fails. Take the large array from cudaMalloc instead.",
    ),
    "deep recursion": Problem(
        "bug",
        "stack overflow",
        "This thread is {size} calls deep, and more than that cannot fit in a GPU thread's stack "
        "of {limit:,} bytes. Use a loop, or raise cudaLimitStackSize with cudaDeviceSetLimit.",
    ),
    "grid too small": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + _ROUND_UP,
    ),
    "index stops short": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + "It has threads enough, so check that its index is blockIdx.x * blockDim.x + "
        "threadIdx.x, that its test is not one too strict, and that the grid's dim3 covers each "
        "axis.",
    ),
    "nothing written": Problem(
        "hazard",
        "unwritten result",
        "All of {array} reaches the host unwritten, since no thread of kernel `{producer}`, "
        "launched here, writes to any array. Check that it stores its result, the test around "
        "that, and the size that it is given.",
    ),
    "returned unwritten": Problem(
        "hazard",
        "unwritten result",
        "The function returns a tensor that was made here, but nothing wrote {size:,} of its "
        "elements. On a GPU such elements hold leftovers. Check the grid and the kernel's test, or "
        "return only the part that is written, or make the tensor with zeros in place of empty.",
    ),
    "first result unwritten": Problem(
        "hazard", "unwritten result", _UNWRITTEN + "Does its index start at 1?"
    ),
    "unread input": Problem(
        "hazard",
        "unwritten result",
        "Kernel `{producer}`, launched here, never reads {elements}, so its result "
        "lacks {them}. {reach}Check that the number of blocks is rounded up, and that the index "
        "has blockIdx.",
    ),
    "flat grid": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + "The grid is only one block high or deep: give it as a dim3, with enough "
        "blocks along each axis.",
    ),
    "blocks overlap": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + "Its blocks write the same elements as each other: does its index lack "
        "blockIdx, or wrap round in a type such as short?",
    ),
    "index scrambled": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + "It writes others more than once: check that its index is blockIdx.x * "
        "blockDim.x + threadIdx.x.",
    ),
    "only the first block": Problem(
        "hazard",
        "unwritten result",
        _UNWRITTEN + "The array has an element for each block, but only the first is stored. Let "
        "each block's thread with threadIdx.x == 0 store at blockIdx.x.",
    ),
    "never fetched": _NEVER_FETCHED,
    "passed on unfetched": _NEVER_FETCHED,
    "left unfetched": Problem(
        "hazard",
        "unwritten result",
        "What kernel `{producer}`, launched here, writes to {array} is never copied back, and the "
        "host goes on to read a variable that nothing has filled. Add a cudaMemcpy with "
        "cudaMemcpyDeviceToHost.",
    ),
    "short copy": Problem(
        "hazard",
        "unwritten result",
        "This copy takes {amount} of " + _SHORT.format("never reach the host"),
    ),
    "short fill": Problem(
        "hazard", "unwritten result", "This call sets {amount} of " + _SHORT.format("are not set")
    ),
    "short input": Problem(
        "hazard",
        "uninitialised read",
        "This call sets {amount} of " + _SHORT.format("are not set when a kernel reads them"),
    ),
    "unset constant": Problem(
        "hazard",
        "uninitialised read",
        "Kernel `{producer}`, launched here, reads {array}, which nothing has given a value, so "
        "it holds only zeros. Copy to it with cudaMemcpyToSymbol first.",
    ),
    "partial result": Problem(
        "bug",
        "undefined result of a reduction",
        "Only the first thread gets this reduction's result, but this one goes on to use it in the "
        "same way. Let thread 0 store it in a __shared__ variable for all to read after "
        "__syncthreads(), or pass it on with __shfl_sync.",
    ),
    "endless loop": Problem(
        "bug",
        "endless loop",
        "This thread goes round this loop with nothing changing, so it never ends. Check how the "
        "loop's variable starts and steps: 0 stays 0 when it is doubled.",
    ),
    "use after free": Problem(
        "bug",
        "use after free",
        "This thread {touches} in memory that was freed{freed}.",
    ),
    "uninitialised": _UNINITIALISED,
    "uninitialised in test": _UNINITIALISED,
    "uninitialised index": Problem(
        "bug",
        "uninitialised read",
        "This thread {touches}, which nothing has written, and uses it as an index. {initialise}",
    ),
    "blank array": Problem(
        "bug",
        "uninitialised read",
        "This thread {touches}, which nothing has written, nor any other part of the array. "
        "{initialise}",
    ),
    "uninitialised in result": Problem(
        "bug",
        "uninitialised read",
        "This thread {touches}, which nothing has written, and the block's result shows it. "
        "{initialise}",
    ),
    "uninitialised but unused": Problem(
        "idiom",
        "unused read of uninitialised memory",
        "This thread {touches}, which nothing has written. That is harmless only if the "
        "value is dropped, and the checks saw no sure use of it.",
    ),
    "uninitialised copy": Problem(
        "idiom",
        "uninitialised memory copied to the host",
        "This copy takes {amount} that nothing has written, the first at offset {offset}. That is "
        "harmless only if the host ignores them: check that the kernel covers the whole array.",
    ),
    "uninitialised argument": Problem(
        "bug",
        "uninitialised read by a library",
        "The argument {work} is read at offset {offset}, which nothing has written. {initialise} "
        "An output is read too if the call adds to it, as cuBLAS does unless beta is 0.",
    ),
    "product in place": Problem(
        "bug",
        "product that overwrites its input",
        "This call's output is also one of its factors. A GPU writes some of the result while it "
        "still reads the factors, so the result is undefined. Give it an array of its own.",
    ),
    "unseeded state": Problem(
        "bug",
        "cuRAND state without a seed",
        "This thread draws from a state that curand_init has not set up, so its numbers are not "
        "random. Check that a kernel has called curand_init for every state that is used.",
    ),
    "collective too wide": Problem(
        "bug",
        "CUB primitive for a larger block",
        "This reduction expects values from more threads than the block's {threads}. Make its "
        "template's size that of the launch, or pass the number of valid threads.",
    ),
    "collective too narrow": Problem(
        "bug",
        "CUB primitive for a smaller block",
        "This thread lies beyond the size in the primitive's template, as the block has {threads} "
        "threads. Make the two sizes equal.",
    ),
    "local atomic": Problem(
        "bug",
        "atomic on a local variable",
        "Atomic functions work only on global and shared memory, and on a GPU this one faults. No "
        "other thread sees a local variable: update it plainly, or declare it __shared__.",
    ),
    "outside mask": Problem(
        "bug",
        "lane outside its mask",
        "Lane {lane} calls a warp function with the mask {size:#010x}, which leaves it out. The "
        "result is undefined on a GPU: add the lane to the mask, or keep it from the call.",
    ),
    "host memory": Problem(
        "bug",
        "{access} of host memory",
        "This thread {does} of the host's memory, which a kernel cannot reach. Allocate it with "
        "cudaMalloc and copy it, or use cudaMallocManaged; so too for a pointer inside a struct.",
    ),
    "host reference": Problem(
        "bug",
        "{access} of host memory",
        "This thread {does} through a reference to the host's variable, which a kernel cannot "
        "reach. Pass it by value: take the & out of the kernel's parameter.",
    ),
    "host variable": Problem(
        "bug",
        "{access} of host memory",
        "This thread {does} of a global variable of the host's, which a kernel cannot reach. Pass "
        "its value as an argument, declare it __device__ or __constant__, or copy it to "
        "cudaMalloc's memory.",
    ),
    "invalid address": Problem(
        "bug",
        "out-of-bounds {access}",
        "This thread {does} at address {address}, which is in no allocation. The pointer is null "
        "or was never set, or the index is far out of range.",
    ),
    "race": Problem("bug", "{space}-memory race", _PAIR + ", and nothing orders the two. {order}"),
    "same value": Problem(
        "idiom",
        "same value written twice",
        _PAIR + ". That is harmless for as long as all of them write the same value.",
    ),
    "marking": Problem(
        "idiom",
        "read beside a same-value write",
        _PAIR + ". Each such write follows a test and stores the same value, as when a search "
        "marks what it has visited. That is harmless if a reader may see either the old value or "
        "the new, and several threads may pass the test. Otherwise use atomicCAS or atomicMax.",
    ),
    "beside atomic": Problem(
        "idiom",
        "plain access beside an atomic",
        _PAIR + ". That is harmless if the plain access is only a first guess for atomicCAS, "
        "atomicMin or atomicMax, or opens a lock.",
    ),
    "lockstep": Problem(
        "idiom",
        "warp-synchronous code",
        _PAIR + ". This counts on a warp's lanes moving together, which GPUs since Volta do not "
        "promise. Put __syncwarp() between the two, or use shuffles.",
    ),
    "volatile flag": Problem(
        "idiom",
        "volatile access without a barrier",
        _PAIR + ". Unless this is a flag that is polled, put __syncthreads() between the two.",
    ),
    "plain spin": Problem(
        "bug",
        "deadlock on ordinary memory",
        "This thread waits in a loop for memory to change, which is a race: nvcc may read it only "
        "once, and then loop for ever. Read it through a volatile pointer, or atomically.",
    ),
    "absent lane": Problem(
        "bug",
        "shuffle from an absent lane",
        "Lane {lane} gets a result that depends on lane {size}, which takes no part: it has "
        "returned, is not in the mask, or lies past the end of the block. That value is undefined "
        "on a GPU. Launch whole warps and let the spare lanes give a neutral value: 0 for a sum, "
        "the lowest value for a maximum, or the highest for a minimum.",
    ),
    "host object": Problem(
        "bug",
        "virtual call on a host object",
        "This object was built by host code, so it points to the host's virtual table. Build it "
        "in a kernel, with new, and it will point to the device's.",
    ),
    "host call": Problem(
        "bug",
        "call of a host function",
        "The kernel calls a function whose address it gets here, but host code took that address. "
        "Take it in a kernel, or put it in a __device__ variable and fetch that with "
        "cudaMemcpyFromSymbol.",
    ),
    "host overrun": Problem(
        "bug",
        "copy past the end of a host buffer",
        "This copy {does} at offset {offset}, {overrun}. Both malloc and cudaMemcpy count in "
        "bytes: is a sizeof missing?",
    ),
    "missing wait": Problem(
        "bug",
        "missing synchronisation",
        "On the host, {host} {uses} {array} while {earlier} may still be running, and {using} it. "
        "Call {wait} between the two.",
    ),
    "stream race": Problem(
        "bug",
        "race between streams",
        "Here {later} {uses} {array} while {earlier} may still be {using} it. {why} Put both in "
        "one stream, or order them with cudaStreamSynchronize, or with cudaEventRecord and "
        "cudaStreamWaitEvent.",
    ),
    "missing dependency": Problem(
        "bug",
        "race between a graph's nodes",
        "Here {later} {uses} {array} while {earlier} may still be {using} it. No dependency orders "
        "the two nodes. Name one among the other's dependencies or, in a capture, order their "
        "streams with cudaEventRecord and cudaStreamWaitEvent.",
    ),
    "event not ready": Problem(
        "bug",
        "missing synchronisation",
        "cudaEventElapsedTime returns cudaErrorNotReady and no time, since the work before its "
        "event may still be running. Call cudaEventSynchronize on the later event first.",
    ),
    "clock before wait": Problem(
        "hazard",
        "clock read before a wait",
        "This clock is read while {earlier} may still be running, so on a GPU it times only the "
        "launch. Call {wait} first, or time the kernel with CUDA events.",
    ),
    "new NaN": Problem(
        "hazard",
        "new NaN",
        "This is the first line that makes a NaN from values that were not NaN. Look for 0 / 0, a "
        "root or logarithm of a negative number, or an infinity in a difference, a quotient or a "
        "product with 0.",
    ),
    "leak": Problem(
        "bug",
        "leak",
        "This allocation of {amount} is never freed. Free it before the program ends.",
    ),
    "leaks": Problem(
        "bug",
        "leak",
        "These allocations, {amount} in all, are never freed. Free them before the program ends.",
    ),
    "printf arguments": Problem(
        "hazard",
        "too many arguments to printf",
        "This printf has {size} arguments after its format, and a GPU prints only the first 32. "
        "Split it in two.",
    ),
    "printf buffer": Problem(
        "hazard",
        "printf buffer overflow",
        "This launch prints more than fits in the device's buffer of {amount}, so a GPU would lose "
        "the earliest lines. Print less, or raise cudaLimitPrintfFifoSize with cudaDeviceSetLimit.",
    ),
    "different barriers": Problem(
        "bug",
        "divergent barrier",
        "This thread waits at one barrier, and {other} at another. Every thread of a block must "
        "reach the same __syncthreads(): move it out of the branch.",
    ),
    "skipped barrier": Problem(
        "bug",
        "divergent barrier",
        "Only {size} of the block's {threads} threads reach this barrier; {other} goes past it. "
        "Move it out of the branch, or out of a loop whose length differs among threads.",
    ),
    "returned before barrier": Problem(
        "idiom",
        "barrier after a return",
        "Only {size} of the block's {threads} threads reach this barrier, as the others have "
        "returned. A GPU does not wait for those, but whatever they were to load is missing.",
    ),
}

KINDS = frozenset(
    problem.kind.format(access=access, space=space)
    for problem in PROBLEMS.values()
    for access in ("read", "write", "index")
    for space in ("shared", "global")
)
