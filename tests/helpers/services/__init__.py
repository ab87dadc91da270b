"""Stand-ins for hosted model services, as strict as their documentation and recorded replies say they are."""

from .exchange import Asked, Model, Refused, Says
from .limits import Bucket
from .server import Service
from .tls import Tunnel, self_signed

__all__ = ["Asked", "Bucket", "Model", "Refused", "Says", "Service", "Tunnel", "self_signed"]
