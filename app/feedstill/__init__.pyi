from .support.errors import FeedstillError as FeedstillError
from .support.errors import InputError as InputError
