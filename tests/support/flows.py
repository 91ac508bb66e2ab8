"""Small applications with a flow in them, for the security agent's tests."""
SQL = "security/sql-injection"
VIEW = """
    from flask import request
    from .store import find_user

    def show():
        return find_user(request.args["name"])
"""
UNSAFE_STORE = """
    import sqlite3

    def find_user(name):
        cursor = sqlite3.connect("app.db").cursor()
        cursor.execute("SELECT * FROM users WHERE name = '" + name + "'")
"""
SAFE_STORE = UNSAFE_STORE.replace("""'" + name + "'\"""", '?", [name]')
GUARDED = """
    const { exec } = require('child_process');
    app.get('/ping', (req, res) => {
      const host = req.query.host;
      if (!/^[a-z.]+$/.test(host)) return res.sendStatus(400);
      exec('ping ' + host);
    });
"""
UNGUARDED = "\n".join(line for line in GUARDED.split("\n") if "test(host)" not in line)


def layers(count):
    """A view that reaches the store through `count` files."""
    files = {f"app/layer{n}.py": f"from .layer{n + 1} import pass{n + 1}\n"
                                 f"def pass{n}(name):\n    return pass{n + 1}(name)\n"
             for n in range(count)}
    return files | {f"app/layer{count}.py": f"from .store import find_user\n"
                                            f"def pass{count}(name):\n    return find_user(name)\n",
                    "app/views.py": VIEW.replace("store", "layer0").replace("find_user", "pass0")}


def parsed(report):
    return report["agents"][0]["stats"].get("files_parsed", 0)


PY_VIEW = "import os\nfrom flask import request\nfrom . import lib\n"
JS_VIEW = "const { exec } = require('child_process');\n"
