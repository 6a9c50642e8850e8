"""Second opinions, through the panel's routes."""

from harness.chat import of_type
from harness.scripts import call
from harness.waiting import until

# These words end every request for a review, so they choose the reviewer's script.
REVIEW_WORDS = "report your second opinion with report_findings"


def script_review(model, *replies):
    model.scripts[REVIEW_WORDS] = list(replies)


def report(*findings, summary="I checked it."):
    return call("mcp__paddock__report_findings", summary=summary, findings=list(findings))


def finding(title, **place):
    return {"title": title, "detail": f"Details of “{title}”.", **place}


class Opinions:
    """The second opinions of one chat. `turn` is an index into its turns."""

    def __init__(self, chat):
        self.chat, self.server, self.path = chat, chat.server, f"panel/{chat.path}"

    def turn_path(self, turn):
        return f"{self.path}/turns/{of_type(self.chat.events(), 'turn_started')[turn]['turn_id']}"

    def reviewers(self, turn=0):
        return self.server.json("GET", f"{self.turn_path(turn)}/reviewers")

    def try_ask(self, turn=0, **reviewer):
        reviewer = reviewer or self.reviewers(turn)["reviewers"][0]
        body = {"engine": reviewer["engine"], "model": reviewer["model"]}
        return self.server.http.post(f"{self.turn_path(turn)}/opinions", json=body)

    def ask(self, turn=0):
        response = self.try_ask(turn)
        assert response.status_code == 200, response.text

    def all(self):
        return self.server.json("GET", f"{self.path}/opinions")["opinions"]

    def ended(self):
        until(lambda: self.all()[-1]["status"] != "running", timeout=60)
        return self.all()[-1]

    def get(self, *replies, turn=0):
        script_review(self.server.model, *replies)
        self.ask(turn)
        return self.ended()

    def do(self, action, **body):
        opinion_id = self.all()[-1]["id"]
        return self.server.json("POST", f"{self.path}/opinions/{opinion_id}/{action}", body)
