"""The models that Nightcap can fetch by name, and where they lie on disk."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...base.paths import cache_folder

_WRITERS = Path(__file__).parents[1] / "chat" / "adapters"


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Listed:
    name: str
    purpose: str
    repository: str
    revision: str
    licence: str
    files: tuple[RemoteFile, ...]
    converted_to: str | None = None
    writer: Path | None = None
    """A LoRA that was trained on the bundled templates. It ships with Nightcap."""
    needs_bytes: int = 0
    """The memory and cores below which `init` does not choose it."""
    needs_cores: int = 1

    @property
    def folder(self) -> Path:
        return cache_folder() / "models" / self.name

    @property
    def installed_files(self) -> list[Path]:
        names = [self.converted_to] if self.converted_to else [file.name for file in self.files]
        return [self.folder / name for name in names]

    @property
    def path(self) -> Path:
        return self.installed_files[0]

    @property
    def is_installed(self) -> bool:
        return all(file.is_file() for file in self.installed_files)

    def url(self, file: RemoteFile) -> str:
        hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        return f"{hub.rstrip('/')}/{self.repository}/resolve/{self.revision}/{file.path}"


STANDARD = Listed(
    "standard",
    "drafts; not measured",
    "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    "a06e946bb6b655725eafa393f4a9745d460374c9",
    "Apache-2.0",
    (
        RemoteFile(
            "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
            2497281120,
            "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
        ),
    ),
)
_SMOLLM2_TOKENIZER = (
    RemoteFile("tokenizer.json", 2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
    RemoteFile("tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"),
)
MEDIUM = Listed(
    "medium",
    "drafts; better on tangled notes, and slower",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    "Apache-2.0",
    (
        RemoteFile("config.json", 908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
        *_SMOLLM2_TOKENIZER,
        RemoteFile("model.safetensors", 3422777952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"),
    ),
    converted_to="SmolLM2-1.7B-Instruct-Q8_0.gguf",
    writer=_WRITERS / "medium.gguf",
    # A machine sold with 8 GB reports a little less.
    needs_bytes=7 * 2**30,
    needs_cores=4,
)
SMALL = Listed(
    "small",
    "drafts; runs anywhere",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "a10cc1512eabd3dde888204e902eca88bddb4951",
    "Apache-2.0",
    (
        RemoteFile("config.json", 846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
        *_SMOLLM2_TOKENIZER,
        RemoteFile("model.safetensors", 723674912, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
    ),
    converted_to="SmolLM2-360M-Instruct-Q8_0.gguf",
    writer=_WRITERS / "small.gguf",
)
EMBEDDER = Listed(
    "embedder",
    "search and the topic graph",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "Apache-2.0",
    (
        RemoteFile("onnx/model.onnx", 90387606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"),
        RemoteFile("tokenizer.json", 711661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    ),
)
MULTILINGUAL = Listed(
    "multilingual",
    "search in other languages; optional",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
    (
        RemoteFile("model.safetensors", 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        RemoteFile("tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    ),
)
SECOND_OPINION = Listed(
    "second-opinion",
    "triage, judging and checks",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MIT",
    (
        RemoteFile("model.safetensors", 368877646, "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
        RemoteFile("tokenizer.json", 8656646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
    ),
)

MEASURED = (MEDIUM, SMALL)
"""The presets that `init` chooses among, the one that gave the best memory first."""

PRESETS = {preset.name: preset for preset in (*MEASURED, STANDARD)}
"""With no model named, the first of these that is on disk is used."""

TRAINED = {name for name, preset in PRESETS.items() if preset.writer}
"""The presets that leave judging to the second opinion, and so need no calibration."""

CATALOGUE = PRESETS | {helper.name: helper for helper in (EMBEDDER, SECOND_OPINION, MULTILINGUAL)}
