"""Stand-ins for the models, for tests of logic. They answer as told, and remember what they were asked."""

import json
import math
import re

from pydantic import BaseModel

from nightcap.models.boundary import ANSWERS, Reply
from nightcap.models.embedder import WordOverlap
from nightcap.pipeline.archivist.wishes import HYPOTHESES
from nightcap.pipeline.ask.signals import LASTING, RELATIONS
from nightcap.pipeline.ask.weights import Regression, Weights, variant

# A test that does not care which kind of answer it is gets the usual one.
USUAL = {"changed": "replaces", "lasting": "clean", "chatter": "status"}


class Statement(BaseModel):
    fact: str


def log_chances(answers, chosen):
    """`chosen` is an answer, or a dict of chances."""
    given = chosen if isinstance(chosen, dict) else {chosen: 0.99}
    chances = {answer if answer in answers else USUAL[answer]: chance for answer, chance in given.items()}
    rest = (1 - sum(chances.values())) / max(1, len(answers) - len(chances))
    return tuple(math.log(max(chances.get(answer, rest), 1e-9)) for answer in answers)


class ScriptedChat:
    """Writes what is queued in `replies` (text, a Reply, or an exception to raise); else copies the first note."""

    name, fingerprint, parallel, tuned = "scripted", "scripted", 1, False

    def __init__(self):
        self.replies, self.votes, self.prompts = [], [], []

    def choose(self, messages, options, *, fixed=0):
        self.prompts.append(messages)
        return Reply("", log_chances(options, self.votes.pop(0) if self.votes else {}), tokens_read=1)

    def write(self, messages, shape, max_tokens, *, fixed=0, likely=""):
        self.prompts.append(messages)
        if not self.replies:
            note = re.search(r"^Note: (.*)", messages[-1][1], re.MULTILINE)
            text = note[1] if note else ""
            return Reply(json.dumps(dict.fromkeys(shape.model_fields, text)) if shape else text, tokens_written=1)
        reply = self.replies.pop(0)
        if isinstance(reply, BaseException):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply, tokens_written=1)

    def close(self):
        pass


class ScriptedOpinion:
    """Unless told otherwise: every note is a clean statement, every pair different, every wording entailed."""

    name, fingerprint = "scripted-opinion", "scripted-opinion"

    def __init__(self):
        self.told, self.asked = {}, []
        self.usual = {"relation": "different", "lasting": "clean", "repair": "reword", "entailment": "entailed"}
        self.tell("entailment", "neutral", *HYPOTHESES)

    def relate(self, relation, *texts):
        """Every pair among these texts has this relation."""
        self.told |= {("relation", (a, b)): relation for a in texts for b in texts}

    def tell(self, question, answer, *texts):
        """The answer for any case whose last text is one of these."""
        self.told |= {(question, text): answer for text in texts}

    def _entailment(self, case):
        """A fact does not follow from a note that changes it."""
        relation = self.told.get(("relation", case), "same")
        usual = self.usual["entailment"] if relation in ("same", "adds", "different") else "contradicted"
        return self.told.get(("entailment", case), self.told.get(("entailment", case[-1]), usual))

    def answer(self, question, cases):
        self.asked += [(question, case) for case in cases]
        default = self.usual[question]
        if question == "entailment":
            return [log_chances(ANSWERS[question], self._entailment(case)) for case in cases]
        told = [self.told.get((question, case), self.told.get((question, case[-1]), default)) for case in cases]
        return [log_chances(ANSWERS[question], answer) for answer in told]


class SharedWords(WordOverlap):
    """Word overlap that passes for meaning, so that the Chroma index is exercised."""

    name, knows_meaning = "shared-words", True


def trusting_weights():
    """Weights that take the second opinion at its word, or the vote where that is all there is."""
    regressions = {}
    for question, answers in (("relation", RELATIONS), ("lasting", LASTING)):
        for opinion in (False, True):
            for vote in (False, True):
                source = "opinion" if opinion else "vote"
                slopes = {f"{source}_{answer}": [float(answer == each) for each in answers] for answer in answers}
                regression = Regression(list(answers), [0.0] * len(answers), slopes if opinion or vote else {})
                regressions[variant(question, opinion=opinion, vote=vote)] = regression
    return Weights("scripted", regressions, {"relation": 0.0, "lasting": 0.0})


def writes(models, note, *statements):
    """The judge finds the note messy, and the writer next distils it into these statements, which hold all of it."""
    models.opinion.tell("lasting", "messy" if len(statements) == 1 else "several", note)
    relation = "same" if len(statements) == 1 else "adds"
    models.opinion.told |= {("relation", (note, statement)): relation for statement in statements}
    models.chat.replies.append("\n".join(statements))
