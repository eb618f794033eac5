"""The one object that a program needs."""

from .curating import Curating
from .files import Files
from .forgetting import Forgetting
from .importing import Importing
from .learning import Learning
from .noting import Noting
from .recalling import Recalling
from .reviewing import Reviewing
from .safekeeping import Safekeeping
from .scanning import Scanning
from .sleeping import Sleeping
from .tuning import Tuning
from .unattended import Nightly


# Hooks run in this order, so the purge comes first in a sleep.
class Nightcap(
    Sleeping,
    Forgetting,
    Files,
    Learning,
    Safekeeping,
    Scanning,
    Nightly,
    Noting,
    Importing,
    Recalling,
    Curating,
    Reviewing,
    Tuning,
):
    """A home of notes and memory. Any unique prefix of an id will do. Close it, or use it in a `with`."""
