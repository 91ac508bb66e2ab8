import os
import subprocess
import sys

from support.paths import ROOT


def test_the_demo_prints_a_review_with_findings_from_every_agent():
    done = subprocess.run([sys.executable, "-m", "demo"], capture_output=True, text=True,
                          env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    for text in ("Comment on shop/web/views.py", "security/sql-injection", "bloat/duplicate",
                 "bloat/unused-import", "architecture/cycle", "── Summary", "neutral: "):
        assert text in done.stdout
    assert "<!--" not in done.stdout
