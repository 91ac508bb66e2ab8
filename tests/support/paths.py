"""Where the sources and what was built from them are."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BULKHEAD = Path(os.environ.get("BULKHEAD", BUILD / "bulkhead"))
DEPS = Path(os.environ.get("BULKHEAD_DEPS", BUILD / "deps"))
TEMPLATES = BUILD / "templates"
