"""Import this before Qt, to run widgets with no screen and without the user's saved settings."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="roughsets-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _kind in ("CONFIG", "DATA", "CACHE"):
    os.environ[f"XDG_{_kind}_HOME"] = os.path.join(_scratch, _kind.lower())
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

_flags = "--disable-gpu --disable-background-networking"
if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium's sandbox refuses root
    _flags += " --no-sandbox"
os.environ.setdefault("QTWEBENGINE_CHROMIUM_FLAGS", _flags)
