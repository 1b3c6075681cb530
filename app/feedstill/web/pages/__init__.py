"""The pages. Each form is answered with a redirect, and is safe to send twice."""

from feedstill.web.pages import alerts, entries, feeds, judgments, subscriptions, watches

ROUTERS = [module.router for module in (feeds, entries, judgments, alerts, watches, subscriptions)]
