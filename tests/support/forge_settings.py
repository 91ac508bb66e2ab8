"""An operator's settings and vault for a test's forge."""
import json

from support.cli import bulkhead


def connect(folder, forge, secrets=None, **settings):
    """Writes settings with that one forge, stores its secrets, and returns the file."""
    config = folder / "bulkhead.yml"
    config.write_text(json.dumps({"data_dir": "data", "forges": [forge.settings() | settings]}))
    for name, value in (forge.secrets() | (secrets or {})).items():
        done = bulkhead("secret", "set", name, "--config", config, stdin=value)
        assert done.returncode == 0, done.stderr
    return config
