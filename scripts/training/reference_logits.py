"""Write what transformers makes of a few pairs, which a test holds Nightcap's own DeBERTa to.

pip install -e ".[train]" && nightcap models pull small
python scripts/training/reference_logits.py
"""

import json
from pathlib import Path

import torch
import transformers

from nightcap.models.hub.catalogue import SECOND_OPINION

TARGET = Path(__file__).parents[2] / "tests" / "models" / "reference_logits.json"
_RELEASE = (
    "A release starts from a green main branch. The version is raised in one place, the changelog is read aloud, "
    "and a signed tag is pushed. The pipeline builds wheels for three systems and uploads them to a staging index. "
)
PAIRS = [
    ("Use tabs.", "Use spaces."),
    ("The cache TTL is 300 seconds.", "The cache expires after five minutes."),
    ("Zoë runs `make db-reset` before the tests, never after them.", "The tests take an hour on a laptop."),
    # Past 128 tokens, distances share their embeddings.
    (_RELEASE * 4, "Release tags are signed."),
]


def main() -> None:
    folder = SECOND_OPINION.folder
    config = transformers.AutoConfig.from_pretrained(SECOND_OPINION.repository, revision=SECOND_OPINION.revision)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, config=config, dtype=torch.float32)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    labels = [config.label2id[label] for label in ("entailment", "neutral", "contradiction")]
    rows = []
    for pair in PAIRS:
        tokens = tokenizer(*pair)["input_ids"]
        with torch.inference_mode():
            logits = model(torch.tensor([tokens])).logits[0, labels]
        rows.append({"pair": pair, "tokens": tokens, "logits": [round(logit, 5) for logit in logits.tolist()]})
    lines = ",\n".join(json.dumps(row) for row in rows)
    TARGET.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
