"""Every failure that Nightcap reports on purpose. Each message is a sentence for the user."""


class NightcapError(Exception):
    """The base of all of Nightcap's errors."""


class InvalidInput(NightcapError):
    """The input is malformed, empty, ambiguous or too large."""


class NotFound(NightcapError):
    """No record has this id."""


class Refused(NightcapError):
    """The request is well formed, but the rules forbid it in the record's present state."""


class Unsafe(Refused):
    """The scanner refused a text. The message names the category and position, never the text."""


class Busy(NightcapError):
    """Another process holds something that this one needs."""


class StorageError(NightcapError):
    """The home cannot be read or written."""


class ModelError(NightcapError):
    """A model is missing, cannot be fetched or loaded, or failed."""


class BadReply(NightcapError):
    """A model answered, but with something that cannot be used. The message says why."""


class BadPrompt(ModelError):
    """The model works, but cannot take this one prompt."""


class PromptTooLong(BadPrompt):
    """One prompt and its reply do not fit the model's context."""


class PromptError(NightcapError):
    """A prompt template is broken."""
