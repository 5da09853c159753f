import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_readmes_session_prints_what_it_shows(tmp_path):
    session = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    build, *steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    subprocess.run(shlex.split(build[0].replace("-o app", f"-o {tmp_path}/app")), cwd=ROOT, check=True)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    where = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "COLUMNS": "80", "no_proxy": "*"}, "text": True}

    address = "127.0.0.1:8080"
    with ExitStack() as stack:
        for command, shown in steps:
            words = shlex.split(command.replace("127.0.0.1:8080", address))
            if words[-1] == "&":  # the server, on a free port
                serve = [*words[:-1], "--listen", "127.0.0.1:0"]
                server = stack.enter_context(subprocess.Popen(serve, stderr=subprocess.PIPE, **where))
                stack.callback(server.terminate)
                address = next(found[0] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
            else:
                assert subprocess.check_output(words, **where).strip() == shown.strip()
