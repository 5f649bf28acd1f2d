"""Works the page in Chromium, as a user would."""

import shutil
import tempfile
from pathlib import Path

from served import skip, wait_until

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
except ImportError:
    skip("install python3-selenium")
if not shutil.which("chromedriver"):
    skip("install chromium and chromium-driver")


class Browser:
    def __init__(self):
        self.downloads = tempfile.TemporaryDirectory()
        options = webdriver.ChromeOptions()
        # Its sandbox does not start as root. No name resolves.
        for argument in ["--headless=new", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
                         "--disable-dev-shm-usage", "--disable-background-networking",
                         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(argument)
        options.add_experimental_option(
            "prefs", {"download.default_directory": self.downloads.name})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)
        self.command = self.driver.execute_cdp_cmd
        # Far from the site's own, which the page must keep to.
        self.command("Emulation.setTimezoneOverride", {"timezoneId": "America/Los_Angeles"})
        self.is_phone = False

    def quit(self):
        self.driver.quit()
        self.downloads.cleanup()

    def open(self, url, width=1280, height=1000):
        self.is_phone = width < 600
        self.command("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": self.is_phone})
        self.command("Emulation.setTouchEmulationEnabled", {"enabled": self.is_phone})
        self.driver.get("about:blank")
        self.driver.get(url)

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter(e => e.checkVisibility()).map(e => e.textContent)", selector)

    def wait_for_text(self, selector, text):
        wait_until(lambda: any(text in found for found in self.texts(selector)))

    def find(self, selector):
        return wait_until(lambda: [
            element for element in self.driver.find_elements(By.CSS_SELECTOR, selector)
            if element.is_displayed() and element.is_enabled()])[0]

    def click(self, selector):
        self.find(selector).click()

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def choose(self, selector, value):
        self.script("const e = document.querySelector(arguments[0]); e.value = arguments[1];"
                    "e.dispatchEvent(new Event('change'))", selector, value)

    def stroke(self, *points):
        """Presses at the first point and lets go at the last, in fractions of the picture."""
        box = self.script("const e = document.getElementById('picture');"
                          "e.scrollIntoView({block: 'nearest'}); return e.getBoundingClientRect()")
        for index, (x, y) in enumerate([*points, points[-1]]):
            step = 0 if index == 0 else 2 if index == len(points) else 1
            place = {"x": box["left"] + x * box["width"], "y": box["top"] + y * box["height"]}
            if self.is_phone:
                self.command("Input.dispatchTouchEvent", {
                    "type": ["touchStart", "touchMove", "touchEnd"][step],
                    "touchPoints": [] if step == 2 else [place]})
            else:
                self.command("Input.dispatchMouseEvent", place | {
                    "type": ["mousePressed", "mouseMoved", "mouseReleased"][step],
                    "button": "left", "buttons": int(step < 2), "clickCount": 1})

    def draw(self, kind, name, *points):
        self.click(f"#add-{kind}")
        for point in points:
            self.stroke(point)
        self.type("#shape-name", name)

    def save(self):
        self.click("#save")
        self.find("#saved")

    def download_csv(self):
        self.click("#csv")
        [path] = wait_until(lambda: list(Path(self.downloads.name).glob("*.csv")))
        text = path.read_text("utf-8-sig")
        path.unlink()
        return text
