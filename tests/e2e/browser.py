"""Headless Chromium, kept off the network, with the screens and gestures that the pages must work with."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PHONE, TABLET, DESKTOP = WIDTHS = 390, 900, 1280

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--window-size=1240,1000",
]


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver"), log_path=os.devnull), options=options)


def set_colour_scheme(browser, scheme):
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )


# What a reader would see as broken at the present width.
LAYOUT_FAULTS = """
const faults = [];
const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const tell = (fault, each) => faults.push(`${fault}: ${each.textContent.slice(0, 60)}`);
if (document.documentElement.scrollWidth > arguments[0]) faults.push("the page scrolls sideways");
for (const each of shown(".card, .suite td, .scroll:not(.source-box, .sweep *)")) {
  if (each.scrollWidth > each.clientWidth + 1) tell("overflows", each);
}
for (const each of shown("svg text")) {
  if (each.getScreenCTM().a * parseFloat(getComputedStyle(each).fontSize) < 10.5) tell("too small to read", each);
}
for (const each of shown("td.name")) {
  if (each.clientWidth < 180) tell("too narrow for a name", each);
}
for (const each of matchMedia("(pointer: coarse)").matches ? shown("button, input, select, summary") : []) {
  if (each.offsetHeight < 38) tell("too small for a finger", each);
}
return faults;
"""

IN_SIGHT = """
const box = arguments[0].getBoundingClientRect();
const top = document.elementFromPoint(box.left + box.width / 2, box.top + Math.min(box.height / 2, 9));
return box.width > 0 && box.top >= 0 && box.bottom <= innerHeight + 1 && box.left >= 0 && box.right <= innerWidth &&
  (arguments[0].contains(top) || getComputedStyle(arguments[0]).pointerEvents === "none");
"""


class Page:
    """Screens narrower than a desktop's have touch."""

    def __init__(self, browser):
        self.browser = browser
        self.width = None

    def set_width(self, width, height=840):
        self.width = width
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": width < DESKTOP})
        self.settle()

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def load(self, file, width=DESKTOP, fragment=""):
        self.browser.get("about:blank")
        self.set_width(width)
        self.browser.get(file.as_uri() + fragment)
        return self

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        (only,) = self.all(selector)
        return only

    def button(self, text):
        return self.browser.find_element(By.XPATH, f"//*[self::button or self::summary][contains(., '{text}')]")

    def texts(self, selector, attribute=None):
        return self.browser.execute_script(
            "const [selector, name] = arguments;"
            "return [...document.querySelectorAll(selector)].map(e => name ? e.getAttribute(name) : e.textContent)",
            selector, attribute)

    def wait(self, condition):
        WebDriverWait(self.browser, 120, poll_frequency=0.05).until(lambda _: condition())

    def middle_of(self, element):
        """Scrolls it to the middle of the screen, and gives a point of its first line."""
        return self.browser.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "const box = arguments[0].getClientRects()[0];"
            "return {x: box.left + box.width / 2, y: box.top + box.height / 2}", element)

    def tap(self, element):
        """With a finger, or a click on a desktop."""
        point = self.middle_of(element)
        self.settle()
        if self.width < DESKTOP:
            for kind, points in ("touchStart", [point]), ("touchEnd", []):
                self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        else:
            for kind in "mouseMoved", "mousePressed", "mouseReleased":
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent",
                                             {"type": kind, "button": "left", "clickCount": 1, **point})
        self.settle()

    def hover(self, element):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", **self.middle_of(element)})
        self.settle()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def focus(self, element):
        self.browser.execute_script("arguments[0].focus()", element)

    def focused(self):
        return self.browser.switch_to.active_element

    def is_in_sight(self, element):
        return self.browser.execute_script(IN_SIGHT, element)

    def readout(self):
        """What the panel tells; nothing unless all of it is on the screen."""
        return self.texts(".readout > div")[0] if self.is_in_sight(self.one(".readout")) else ""

    def tab_stops(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.tabIndex >= 0 && !e.disabled && "
            "e.checkVisibility()).length", f"{selector}, {selector} *")

    def layout_faults(self):
        """By width, for the widths that have any. It ends on the desktop."""
        faults = {}
        for width in WIDTHS:
            self.set_width(width)
            faults[width] = self.browser.execute_script(LAYOUT_FAULTS, width)
        return {width: found for width, found in faults.items() if found}
