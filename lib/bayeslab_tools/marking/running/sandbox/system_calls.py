"""Close, with a seccomp filter, the ways out that Landlock leaves open. Linux only."""

import contextlib
import ctypes
import errno
import os
import socket

import pyseccomp
from pyseccomp import ERRNO, MASKED_EQ, NE, Arg

_REFUSED = (
    "socket",  # a Unix socket reaches Docker or the desktop, and they run anything for it
    "truncate",  # by name. Landlock covers that only since Linux 6.2
    *("add_key", "keyctl", "request_key"),
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"),
    *("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"),
)
_ABSENT = ("io_uring_setup", "openat2")  # a filter cannot see what these are asked to do
# These seem to succeed, because shutil.copy ends by copying the file's permissions.
_IGNORED = ("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat")
_SIGNALS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
# An older libseccomp lacks these names. The numbers are the same on every usual processor.
_FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT = 452, 463, 466
_SOCKET_TYPE = 0xF
_CAPABILITY_VERSION_3, _CAP_DAC_OVERRIDE = 0x20080522, 1


def restrict(signals_are_scoped: bool) -> None:
    """Since Linux 6.12, Landlock itself keeps signals among a student's own processes."""
    refuse = ERRNO(errno.EPERM)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in _REFUSED:
        rules.add_rule(refuse, name)
    for name in _ABSENT:
        rules.add_rule(ERRNO(errno.ENOSYS), name)
    for name in _IGNORED:
        rules.add_rule(ERRNO(0), name)
    for number in (_FCHMODAT2, _SETXATTRAT, _REMOVEXATTRAT):
        with contextlib.suppress(OSError):
            rules.add_rule(ERRNO(errno.ENOSYS), number)
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # such a pair can send to any address
        rules.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, _SOCKET_TYPE, kind))
    for name, flags in (("open", 1), ("openat", 2)):  # truncating while opening only to read
        rules.add_rule(refuse, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_TRUNC))
    rules.add_rule(refuse, "prlimit64", Arg(0, NE, 0))  # another process's limits
    if not signals_are_scoped:
        rules.add_rule(refuse, "pidfd_send_signal")
        for name in _SIGNALS:
            rules.add_rule(refuse, name, Arg(0, NE, os.getpid()))
    rules.load()
    _drop_privileges()


def _drop_privileges() -> None:
    """In a container the marker is often root, who could make a device file and read the disk.

    Root may still ignore a file's permissions, as Python may belong to another user.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, in two halves
    libc.capget(header, held)
    kept = held[0] & (1 << _CAP_DAC_OVERRIDE)
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "privileges could not be dropped")
