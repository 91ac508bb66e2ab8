"""Events that other review bots have misread, sent to the running service."""

from forge import start_forge
from support.service import Service

FILES = {"app.py": "print('hello')\n"}


def serve(folder, forge):
    return Service(folder / "service", forge, defaults={"agents": ["bloat"]})


def test_a_new_reviewer_on_gitlab_starts_no_review(tmp_path):
    with start_forge("gitlab-signed", tmp_path / "forge") as forge, \
            serve(tmp_path, forge) as service:
        pull = forge.create_repo("shop", FILES).open_pull({"app.py": "print('bye')\n"})
        service.wait_reviewed(pull)
        service.wait_idle()
        scans, requests = service.events("scan.%"), len(forge.requests)
        pull.assign_reviewer()
        assert forge.deliveries[-1].status in (200, 202)
        service.wait_idle()
        assert scans and service.events("scan.%") == scans and len(forge.requests) == requests


def test_a_push_on_gitea_is_reviewed_despite_its_spelling(tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge, \
            serve(tmp_path, forge) as service:
        forge.hook_url = None
        pull = forge.create_repo("shop", FILES).open_pull({"note.txt": "x\n"})
        forge.hook_url = service.hook_url
        pull.push({"tool.py": "import os\n\nprint('tool')\n"})
        assert forge.deliveries[1].payload["action"] == "synchronized"
        service.wait_reviewed(pull)
        assert "unused-import" in pull.comments()[0].body
