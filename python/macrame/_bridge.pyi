from collections.abc import Callable
from typing import Any, final

@final
class Handle: ...

def call(operation: str, /, *arguments: object) -> Any: ...
def is_plain(value: object, /) -> bool: ...
def configure(
    library_path: Callable[[int], bytes],
    make_error: Callable[[str, str, dict[str, Any]], BaseException],
    import_array: Callable[[int, int], object],
    make_progress: Callable[[str], object],
    /,
) -> None: ...
