"""A real browser: Chromium where it is installed with its driver, else Firefox from conda-forge."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.support.programs import installed
from tests.support.servers import wait_for

_QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def open_browser():
    if shutil.which("chromium") and shutil.which("chromedriver"):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for argument in _QUIET.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(argument)
        driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    else:
        programs, options = installed("browser"), webdriver.FirefoxOptions()
        options.binary_location = str(programs / "FirefoxApp/firefox")
        options.add_argument("-headless")
        libraries = os.environ | {"LD_LIBRARY_PATH": str(programs.parent / "lib")}
        driver = webdriver.Firefox(options, webdriver.FirefoxService(str(programs / "geckodriver"), env=libraries))
    driver.set_window_size(1200, 1000)
    return driver


def find(driver, selector):
    return wait_for(lambda: driver.find_elements(By.CSS_SELECTOR, selector), f"{selector} on {driver.current_url}")


def page_text(driver):
    return driver.execute_script("return document.body ? document.body.innerText : ''") or ""


def sign_in_to_gitea(driver, person):
    driver.get(f"{person.server.url}/api/healthz")
    driver.delete_all_cookies()
    driver.get(f"{person.server.url}/user/login")
    find(driver, "#user_name")[0].send_keys(person.login)
    find(driver, "#password")[0].send_keys(person.server.password)
    find(driver, "form button.primary")[0].click()
    wait_for(lambda: "/user/login" not in driver.current_url, "signing in")
