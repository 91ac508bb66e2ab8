"""The rule catalogue. Run as a program, it prints the manual's rule reference."""
from pathlib import Path

import yaml

FOLDER = Path(__file__).resolve().parents[2] / "schema/catalogue"
AGENTS = {path.stem: yaml.safe_load(path.read_text()) for path in sorted(FOLDER.glob("*.yml"))}
RULES = {f"{path.parent.name}/{path.stem}": yaml.safe_load(path.read_text())
         for path in sorted(FOLDER.glob("*/*.yml"))}
INTRODUCTION = """# Rules

To see why a rule matters and how to mend it, with an example:

```sh
bulkhead rules explain security/sql-injection
```

[Settings](../settings.md) can turn a rule off or change its severity. Other pages say how the
[security agent](security.md) and [the other default agents](code.md) read a change.
`make rule-reference` writes this page from `schema/catalogue/`.
"""


def row(name, rule):
    severity = rule["severity"].capitalize() + (f". {rule['varies']}" if "varies" in rule else "")
    finds = rule["finds"] + (f" (CWE-{rule['cwe']})" if "cwe" in rule else "")
    label = f"[`{name}`](#{name.replace('/', '')})" if "notes" in rule else f"`{name}`"
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (label, finds, severity)) + " |\n"


def reference():
    page = INTRODUCTION
    for agent, entry in AGENTS.items():
        rows = [row(name, rule) for name, rule in RULES.items() if name.startswith(f"{agent}/")]
        if rows:
            page += f"\n## {agent.capitalize()}\n\n{entry['title']}.\n\n"
            page += "| Rule | Finds | Severity |\n|---|---|---|\n" + "".join(rows)
    page += "\n## Notes\n"
    for name, rule in RULES.items():
        if "notes" in rule:
            page += f"\n### {name}\n\n{rule['notes']}"
    return page


if __name__ == "__main__":
    print(reference(), end="")
