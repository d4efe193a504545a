"""Tries the `studyapp` that is installed beside this Python, as a user whose home is `argv[1]`.

.ci/install runs it. It uses nothing from the checkout, and none of the development tools.
"""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

home = Path(sys.argv[1])
command = Path(sys.executable).with_name("studyapp")
env = {"HOME": str(home), "PATH": os.defpath}
browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())


def visit(address, form=None):
    with browser.open(site + address, form and urlencode(form).encode(), timeout=60) as reply:
        return reply.url.removeprefix(site), reply.read().decode(errors="replace")


def submit(address, form):
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', visit(address)[1])[1]
    return visit(address, form | {"csrfmiddlewaretoken": token})


def try_the_site(link):
    assert "data-step" in visit("/cards/w2-01/")[1]
    for address in ("/", "/study/", "/worked/ppmi/", "/practice/cosine/", "/quizzes/", "/labs/"):
        for asset in re.findall(r'"(/static/[^"]+)"', visit(address)[1]):
            assert visit(asset)[1]
    teacher = {"username": "teacher", "password1": "seven owls", "password2": "seven owls"}
    assert submit(link, teacher)[0] == "/admin/"

    text = "the cat sat on the mat\nthe dog sat on the log\n" * 40
    lab, page = submit("/labs/word-vectors/texts/", {"pasted": text})
    assert "/progress/?" in page, "nothing was left for the task worker to train"
    deadline = time.monotonic() + 120
    while "/progress/?" in page:
        assert time.monotonic() < deadline, "the task worker never finished"
        time.sleep(0.5)
        page = visit(lab)[1]
    assert "export=skipgram" in page


with socket.create_server(("127.0.0.1", 0)) as spare:
    port = spare.getsockname()[1]
site = f"http://127.0.0.1:{port}"
serve = [command, "serve", "--port", str(port), "--workers", "1"]
with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
    try:
        printed = ""
        while "Ctrl-C" not in printed:
            printed += (line := server.stdout.readline())
            assert line, "the server stopped"
        try_the_site(re.search(r"/accounts/first-instructor/\S+", printed)[0])
        subprocess.run([command, "backup", home / "backup.zip"], env=env, check=True)
    finally:
        server.terminate()
assert server.returncode == 0
assert (home / ".local/share/workings/workings.sqlite3").is_file()
print("The installed site works, with its data under", home)
