"""The lock that guards all loading and all changes to dictionaries."""

import os
import threading

LOCK = threading.RLock()
# It is held across a fork, so that a child never starts in the middle of either.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )
