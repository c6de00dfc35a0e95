"""A setting for processes that are ours alone: the command's, and a chapter's."""


def keep_freed_memory() -> None:
    """Free one large block, since glibc then keeps up to twice as much for reuse.

    Otherwise each photo's arrays go back to the system, and their pages are cleared again.
    """
    bytes(32_000_000)
