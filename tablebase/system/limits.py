"""What `ulimit` allows this process. None is no limit."""

import sys

if sys.platform == "win32":

    def address_limit() -> int | None:
        return None

    def open_file_limit() -> int | None:
        return 8192  # the C runtime's

else:
    import resource

    def _limit(kind: int) -> int | None:
        limit = resource.getrlimit(kind)[0]
        return None if limit == resource.RLIM_INFINITY else limit

    def address_limit() -> int | None:
        return _limit(resource.RLIMIT_AS)

    def open_file_limit() -> int | None:
        return _limit(resource.RLIMIT_NOFILE)
