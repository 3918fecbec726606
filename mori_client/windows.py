"""What only Windows can say about its processes."""

from __future__ import annotations

import sys

_QUERY_AND_WAIT = 0x1000 | 0x100000
_STILL_RUNNING = 0x102


def describe_process(pid: int) -> tuple[str, int, str] | None:
    """A live process's name, parent and start time."""
    if sys.platform != "win32":
        return None
    import ctypes
    import os

    kernel, native = ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
    kernel.OpenProcess.restype = ctypes.c_void_p
    if not (process := ctypes.c_void_p(kernel.OpenProcess(_QUERY_AND_WAIT, False, pid))):
        return None
    try:
        if kernel.WaitForSingleObject(process, 0) != _STILL_RUNNING:
            return None
        times = [ctypes.c_uint64() for _ in range(4)]  # The first is when it was created.
        kernel.GetProcessTimes(process, *map(ctypes.byref, times))
        path, length = ctypes.create_unicode_buffer(4_096), ctypes.c_uint32(4_096)
        kernel.QueryFullProcessImageNameW(process, 0, path, ctypes.byref(length))
        basics = (ctypes.c_size_t * 6)()  # PROCESS_BASIC_INFORMATION, which ends with the parent.
        native.NtQueryInformationProcess(process, 0, basics, ctypes.sizeof(basics), None)
    finally:
        kernel.CloseHandle(process)
    name = os.path.basename(path.value).lower().removesuffix(".exe")
    return name, basics[5], str(times[0].value)
