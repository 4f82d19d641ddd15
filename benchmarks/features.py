"""Every feature through every interface, cold and warm, with requests drawn from the application itself.

python -m benchmarks.features [--ten-times] [--media] CLONE
"""

import argparse
import base64
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.measuring import copy_of, enlarged, opened, seconds
from benchmarks.serving import Bench
from bot.source.selection import is_test
from tests.support.browser import find, open_browser
from tests.support.forge import Forge
from tests.support.programs import installed
from tests.support.servers import SMID, GiteaServer

TIMES = 5
API = {
    "retrieve": ("/tools/retrieve", "query"),
    "ask": ("/qa/ask", "question"),
    "dryrun": ("/agent/dryrun", "user_goal"),
}


def requests_for(codebase):
    """For each feature, its verb and a few requests that differ."""
    graph, files = codebase.graph, codebase.snapshot.files
    own = {path: facts for path, facts in files.items() if not is_test(path)}
    texts = [text.value for facts in own.values() for text in facts.texts if text.syntax == "html"]
    texts += [one.entry.text for one in graph.translations.texts(graph.translations.source_locale)]
    labels = [text for text in texts if text.replace(" ", "").isalpha() and " " in text]
    methods = [chunk.symbol for facts in own.values() for chunk in facts.chunks if len(chunk.symbol) > 12]
    fields = [(rule.field, path) for path, facts in own.items() for rule in facts.rules if rule.field.isalpha()]
    pages = [
        route.uri for route in graph.routes if route.is_resolved and "GET" in route.methods and "{" not in route.uri
    ]
    settings = [key for key, _, entry in graph.config_keys() if entry.env and entry.text]
    wordings = {
        "search": ("retrieve", methods, "something goes wrong in {}"),
        "question": ("ask", labels, "Waar wordt {} geregeld?"),
        "question on a URL": ("ask", pages, "Wat gebeurt er op /{}?"),
        "replace a text": ("dryrun", labels, 'Vervang overal "{}" door "Something else"'),
        "text that is absent": ("dryrun", labels, 'Vervang "{}s and more" door "Something else"'),
        "rename a route": ("dryrun", list(graph.named_routes), "Hernoem de route {0} naar {0}.new"),
        "rename a view": ("dryrun", list(graph.views.paths), "Hernoem de view {0} naar {0}-new"),
        "validation": ("dryrun", fields, "Het veld {0[0]} in {0[1]} mag maximaal 77 tekens zijn"),
        "middleware": ("dryrun", pages, "Zet de middleware throttle:7,1 op GET /{}"),
        "config": ("dryrun", settings, 'Zet de config {} op "other"'),
    }
    return {
        feature: (verb, [wording.format(one) for one in random.Random(1).choices(subjects, k=TIMES)])
        for feature, (verb, subjects, wording) in wordings.items()
        if subjects
    }


def shown(times):
    return f"{statistics.median(times) * 1000:,.0f} (worst {max(times) * 1000:,.0f})"


class Features(Bench):
    def call(self, path, **options):
        headers = {"Authorization": f"Bearer {self.forge.anna.token}"}
        response = self.session.post(self.smid.url + path, headers=headers, **options)
        assert response.ok, response.text
        return response

    def by_api(self, verb, text):
        path, field = API[verb]
        return seconds(lambda: self.call(path, json={"repo": self.project.name, field: text}))

    def by_command(self, *arguments):
        environment = os.environ | {"SMID_DATA_DIR": str(self.folder / "command")}
        command = [SMID, *arguments, "--repo", self.clone]
        return seconds(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))

    def cold(self, requests):
        change, question = requests["replace a text"][1][0], requests["question"][1][0]
        print(f"Never seen, command: a diff {self.by_command('dryrun', change):.1f} s", end=", ")
        print(
            f"then an answer {self.by_command('ask', question):.1f} s, then the index {self.by_command('index'):.1f} s"
        )
        print(f"Never seen, comment: a diff {self.until_replied('@smid ' + change):.1f} s", end=", ")
        print(f"then an answer {self.until_replied('@smid ' + question):.1f} s", end=", ")
        print(f"then the index {seconds(self.until_indexed):.1f} s")
        for interface, ask in (("API", self.by_api), ("comment", lambda _, text: self.until_replied("@smid " + text))):
            self.smid.stop()
            self.smid.start()
            time.sleep(3)  # a start looks for missed comments first
            print(f"After a restart, {interface}: a diff {ask('dryrun', change):.1f} s", end=", ")
            print(f"then an answer {ask('ask', question):.1f} s", flush=True)
        self.until_indexed()

    def warm(self, requests):
        print("Median ms | comment | API | one-off command")
        for feature, (verb, texts) in requests.items():
            comment = "" if verb == "retrieve" else shown([self.until_replied("@smid " + text) for text in texts])
            api, command = (shown([way(verb, text) for text in texts]) for way in (self.by_api, self.by_command))
            print(feature, comment, api, command, sep=" | ", flush=True)
        print("routes | | |", shown([self.by_command("routes") for _ in range(TIMES)]))

    def writing(self, requests, path):
        times = {name: [] for name in ("comment", "api", "review", "pushed")}
        for number in range(TIMES):
            change, issue = requests["config"][1][number], self.project.issue()
            self.until_replied("@smid " + change, issue)
            times["comment"].append(self.until_replied("Akkoord apply", issue))
            self.by_api("dryrun", change)
            confirmed = {"repo": self.project.name, "confirm": "Akkoord apply"}
            times["api"].append(seconds(lambda confirmed=confirmed: self.call("/agent/apply", json=confirmed)))
            edit = {path: self.project.read(path) + f"\n// change {number}\n"}
            times["review"].append(self.until_replied("@smid review", self.project.pull_request(edit)))
            self.project.push(edit)
            times["pushed"].append(self.until_replied("@smid " + requests["question"][1][number]))
        print("apply", shown(times["comment"]), shown(times["api"]), "", sep=" | ")
        print("review", shown(times["review"]), "", "", sep=" | ")
        print("question just after a push", shown(times["pushed"]), "", "", sep=" | ")

    def media(self):
        with open_browser() as browser:
            browser.get(f"{self.forge.url}/user/login")
            find(browser, "#user_name")
            files = {"ocr": browser.get_screenshot_as_png(), "pdf": base64.b64decode(browser.print_page())}
        said = {"text": "Where do we check that a password is long enough when someone signs up?"}
        files["stt"] = self.call("/tools/tts", json=said).content
        for verb, content in {"tts": None, **files}.items():
            options = {"files": {"file": content}} if content else {"json": said}
            times = [seconds(lambda v=verb, o=options: self.call(f"/tools/{v}", **o)) for _ in range(TIMES + 1)]
            print(verb, "", shown(times[1:]), "", sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--ten-times", action="store_true")
    parser.add_argument("--media", action="store_true", help="also pictures, PDFs and speech")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{installed('tools')}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch, GiteaServer(Path(scratch, "gitea")) as gitea:
        folder = Path(scratch)
        clone = copy_of(arguments.clone, folder / "clone")
        clone = enlarged(clone, folder / "large", 10) if arguments.ten_times else clone
        _, codebase = opened(clone, folder / "own", rag_emb_weight=0)
        requests, bench = requests_for(codebase), Features(folder, Forge(gitea), clone)
        busiest = Counter(filter(None, map(codebase.graph.handler, codebase.graph.routes))).most_common(1)[0][0].path
        print(f"{len(codebase.snapshot.files):,} searchable files")
        with bench.smid:
            bench.cold(requests)
            bench.warm(requests)
            bench.writing(requests, busiest)
            if arguments.media:
                bench.media()


if __name__ == "__main__":
    main()
