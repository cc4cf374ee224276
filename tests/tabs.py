"""A browser tab without the browser: it speaks to the desk as the pane does."""

from uuid import uuid4

from judgekit.labeling.service import Sync


def token_of(link):
    return link.rpartition("=")[2]


class Tab:
    """`send` takes a request and gives the reply."""

    def __init__(self, send, **settings):
        self.send, self.settings = send, {"tab": uuid4().hex, "version": "", **settings}
        self.tasks, self.outbox = [], []

    @classmethod
    def at(cls, desk, link, **settings):
        def send(request):
            tasks, reply = desk.sync(token_of(link), Sync(**request))
            return reply | {"tasks": [view | {"item": item} for item, view in tasks]}

        return cls(send, **settings)

    def sync(self, want=10):
        holding = [task["key"] for task in self.tasks]
        self.reply = self.send(
            self.settings | {"outbox": self.outbox, "holding": holding, "want": want, "resume": "".join(holding[:1])}
        )
        if "rubric" in self.reply:
            self.rubric, self.settings["version"], self.tasks = self.reply["rubric"], self.reply["version"], []
        self.tasks = [task for task in self.tasks if task["key"] not in self.reply["drop"]] + self.reply["tasks"]
        self.outbox = []
        return self.tasks

    def act(self, task, kind, value, **more):
        adjudicated = self.settings.get("adjudicating", False)
        self.outbox.append(
            {"id": uuid4().hex, "key": task["key"], "kind": kind, "value": value, "adjudicated": adjudicated, **more}
        )

    def answer(self, task, value, questions=slice(None)):
        for question in task["questions"][questions]:
            name, claim = question["dimension"], question["claim"] and question["claim"]["number"]
            wording = self.rubric["dimensions"][name]["wording"]
            self.act(task, "label", value, dimension=name, wording=wording, version=question["version"], claim=claim)

    def label(self, count=10**9, value=lambda task: "pass"):
        """Gives the tasks that it answered."""
        done = []
        while len(done) < count and self.sync():
            done.append(self.tasks.pop(0))
            self.answer(done[-1], value(done[-1]))
        self.sync(0)
        return done
