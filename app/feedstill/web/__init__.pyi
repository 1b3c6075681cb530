from .app import create_app as create_app
from .server import listen as listen
from .server import make_server as make_server
