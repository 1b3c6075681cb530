"""The JSON API. /openapi.json describes it from the routes' signatures and docstrings."""

from feedstill.web.api import judgments, search, subscriptions, watches

ROUTERS = [module.router for module in (search, judgments, watches, subscriptions)]
