import re

import requests

from tests.support.browser import find, page_text, sign_in_to_gitea
from tests.support.model import call, calls, finish, routes
from tests.support.servers import wait_for
from tests.test_agent import FILLABLE, REQUEST
from tests.test_model_conversations import Gate

HTML = "<img src=x onerror=alert(1)>"


def sign_in(browser, person, smid):
    sign_in_to_gitea(browser, person)
    browser.get(smid.url)
    find(browser, "a.primary")[0].click()
    found = find(browser, "#authorize-app, .totals")[0]
    if found.tag_name == "button":
        found.click()
    find(browser, ".totals")


def sees(browser, text):
    return wait_for(lambda: text in page_text(browser), lambda: f"{text!r} in {page_text(browser)!r}")


def submit(browser, text, button):
    find(browser, "textarea")[0].send_keys(text)
    find(browser, button)[0].click()


def test_the_dashboard(forge, project, smid, browser):
    issue = project.issue(HTML)
    issue.say(f'@smid Vervang "Onthoud Mij" door "{HTML}"')
    sign_in(browser, forge.anna, smid)
    sees(browser, HTML)
    cookie = browser.get_cookie("smid")
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert (
        requests.post(
            f"{smid.url}/requests", {"repo": project.name, "text": "x"}, cookies={"smid": cookie["value"]}
        ).status_code
        == 403
    )

    job_page = find(browser, "a[href^='/jobs/']")[0].get_attribute("href")
    browser.get(job_page)
    assert HTML in find(browser, ".line.added")[0].text
    assert not browser.find_elements("css selector", "img")

    browser.get(smid.url)
    next(option for option in find(browser, "option") if option.text == project.name).click()
    submit(browser, 'Vervang "Versturen" door "Ga"', "button[value=dryrun]")
    sees(browser, "Welke bedoel je?")
    submit(browser, "2", "button.primary")
    sees(browser, "<x-knop>Ga</x-knop>")

    routes_page = f"{smid.url}/repos/{project.name}/routes"
    browser.get(f"{routes_page}?q=edit")
    find(browser, ".row a")[0].click()
    assert "meldingen.velden" in find(browser, ".graph")[0].text

    project.let_support_in()
    sign_in(browser, forge.ivo, smid)
    assert project.name not in page_text(browser) and job_page not in [
        link.get_attribute("href") for link in find(browser, "a")
    ]
    for page in (job_page, routes_page):
        browser.get(page)
        sees(browser, "404")
        assert requests.get(page).status_code == 401

    # Reading the code gives no right to what is said in the issues.
    coder, units = forge.person("cor"), {"repo.code": "read"}
    group = forge.admin(
        "POST",
        f"/orgs/{project.team.name}/teams",
        name="code",
        permission="read",
        units_map=units,
        includes_all_repositories=True,
    )
    forge.admin("PUT", f"/teams/{group['id']}/members/cor")
    sign_in(browser, coder, smid)
    assert project.name in page_text(browser) and job_page not in [
        link.get_attribute("href") for link in find(browser, "a")
    ]
    browser.get(job_page)
    sees(browser, "404")


def test_a_models_job_is_live_and_can_be_cancelled(forge, lab, model, browser):
    issue, gate = lab.project().issue(), Gate(calls(FILLABLE, finish()))
    model.will(routes(), calls(call("grep", text="fillable")), gate)
    issue.comment(f"@smid {REQUEST}")
    assert gate.reached.wait(30)
    sign_in(browser, forge.anna, lab.smid)
    browser.get(f"{lab.smid.url}/?state=running")
    browser.get(find(browser, "a[href^='/jobs/']")[-1].get_attribute("href"))
    sees(browser, "Files chosen")
    sees(browser, "grep")
    browser.execute_script("document.querySelector('header form').submit()")
    wait_for(lambda: lab.smid.sql("SELECT 1 FROM jobs WHERE is_cancelled AND state = 'running'"), "the cancellation")
    gate.opened.set()
    sees(browser, "geannuleerd")


def test_a_cookie_is_worthless_after_signing_out(forge, smid, browser):
    sign_in(browser, forge.anna, smid)
    cookies = {"smid": browser.get_cookie("smid")["value"]}
    page = requests.get(smid.url, cookies=cookies)
    assert "Sign out" in page.text
    form = {"csrf": re.search(r'name="csrf" value="([^"]+)', page.text)[1]}
    requests.post(f"{smid.url}/sign-out", form, cookies=cookies | page.cookies.get_dict(), allow_redirects=False)
    assert "Sign out" not in requests.get(smid.url, cookies=cookies).text
