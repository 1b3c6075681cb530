"""Chromium and Firefox behind the few steps that the tests take. Elements are named by CSS selectors.

Playwright cannot drive a stock Firefox, so Mozilla's own client does.
"""

import json
import subprocess
import time
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import Error, sync_playwright

PATIENCE = 30


class Browser:
    base = ""

    def expect(self, expression, expected=True):
        """Waits until the JavaScript expression has this value on a page that has loaded."""
        deadline, found = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                loaded, found = self.evaluate(f"[document.readyState == 'complete', {expression}]")
                if loaded and found == expected:
                    return
            except (Error, MarionetteException, TypeError) as error:
                found = error
            time.sleep(0.03)
        raise AssertionError(f"{expression} is {found!r}, and not {expected!r}")

    def expect_texts(self, selector, texts):
        self.expect(
            f"[...document.querySelectorAll({selector!r})].map(each => each.textContent.trim())", texts
        )

    def expect_focus(self, selector):
        self.expect(f"document.activeElement.matches({selector!r})")

    def back(self):
        self.evaluate("history.back()")


class Chromium(Browser):
    def __init__(self, page):
        self.page = page
        self.evaluate, self.reload, self.press = page.evaluate, page.reload, page.keyboard.press

    def open(self, path, width=1200):
        self.page.set_viewport_size({"width": width, "height": 700})
        self.page.goto(self.base + path)

    def click(self, selector, times=1):
        self.page.locator(selector).first.click(click_count=times)

    def fill(self, selector, text):
        self.page.locator(selector).first.fill(text)

    def choose(self, selector, value):
        self.page.locator(selector).select_option(value)

    def upload(self, selector, path):
        self.page.locator(selector).set_input_files(path)


class Firefox(Browser):
    KEYS = {"Tab": Keys.TAB, "Enter": Keys.ENTER, "ArrowDown": Keys.ARROW_DOWN}  # noqa: RUF012

    def __init__(self, client):
        self.client, self.reload = client, client.refresh

    def evaluate(self, expression):
        return self.client.execute_script(f"return {expression}", sandbox=None)

    def open(self, path, width=1200):
        self.client.set_window_rect(width=width, height=800)
        self.client.navigate(self.base + path)

    def click(self, selector, times=1):
        element = self._find(selector)
        self.client.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", [element])
        mouse = self.client.actions.sequence("pointer", "mouse").pointer_move(0, 0, origin=element)
        for _ in range(times):
            mouse.click()
        mouse.perform()
        self.client.actions.release()

    def fill(self, selector, text):
        self._find(selector).clear()
        self._find(selector).send_keys(text)

    def choose(self, selector, value):
        self._find(f"{selector} option[value={value!r}]").click()

    def upload(self, selector, path):
        self._find(selector).send_keys(str(path))

    def press(self, key):
        self.client.actions.sequence("key", "keyboard").key_down(self.KEYS[key]).key_up(
            self.KEYS[key]
        ).perform()

    def _find(self, selector):
        self.expect(f"document.querySelector({selector!r}) != null")
        return self.client.find_element(By.CSS_SELECTOR, selector)


@contextmanager
def chromium(program, profile):
    """Playwright turns background networking off. It would also turn off the cache that Back uses."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile, executable_path=program, ignore_default_args=["--disable-back-forward-cache"]
        )
        yield Chromium(context.pages[0])
        context.close()


@contextmanager
def firefox(program, profile):
    """It looks up no names and uses no proxy, so it reaches nothing but the tests' servers."""
    settings = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    # Its toolbar would keep the window wider than a phone.
    (profile / "chrome").mkdir()
    (profile / "chrome/userChrome.css").write_text(
        ":root { min-width: 0 !important } #navigator-toolbox { display: none }"
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 2 * PATIENCE
            while not (port.exists() and port.read_text()):
                assert time.monotonic() < deadline and process.poll() is None, "Firefox did not start"
                time.sleep(0.1)
            client = Marionette(port=int(port.read_text()))
            client.start_session()
            yield Firefox(client)
            client.delete_session()
        finally:
            process.terminate()
