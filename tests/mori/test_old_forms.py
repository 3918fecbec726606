"""A form that was open while someone else saved changes only what was changed on it."""

import pytest
from django.contrib.auth.models import User

from governance.access import people
from governance.models import ApiKey
from memories.models import Project
from mori_core.runtime_settings import runtime_settings
from tests.support.forms import Page
from tests.support.people import Person


@pytest.fixture
def opened(admin):
    """Opens a page now, and gives the function that saves it later."""
    browser = admin.browser()

    def open_form(path):
        shown = Page(browser.get(path)).form_with("as_shown")

        def save(**typed):
            sent = {name: value for name, value in (shown | typed).items() if value is not None}
            response = browser.post(path, sent)
            assert response.status_code == 302, Page(response).text

        return save

    yield open_form
    runtime_settings.forget()


def test_a_project_stays_restricted_and_a_removed_member_stays_out(opened, alice):
    alice.save("cents", "Use cents.")
    project, bob = Project.objects.get(), Person("bob")
    path = f"/admin/memories/project/{project.pk}/change/"
    opened(path)(members=[alice.user.pk], ignored_paths="a/\r\nb/")
    first, second = opened(path), opened(path)
    first(access="restricted", members=[], capture=None, ignored_paths="c/")
    second(retention_days=9, members=[alice.user.pk, bob.user.pk])
    project.refresh_from_db()
    assert (project.access, project.capture) == ("restricted", False)
    assert (project.ignored_paths, project.retention_days) == ("c/", 9)
    assert [each.user for each in project.memberships.all()] == [bob.user]


def test_a_suspension_stands(opened, alice):
    path = f"/admin/auth/user/{alice.user.pk}/change/"
    first, second = opened(path), opened(path)
    first(is_active=None)
    second(trusted="on")
    user = User.objects.get(pk=alice.user.pk)
    assert (user.is_active, people.is_trusted(user)) == (False, True)


def test_a_key_keeps_its_new_expiry(opened, alice):
    key = ApiKey.objects.get(owner=alice.user)
    path = f"/admin/governance/apikey/{key.pk}/change/"
    opened(path)(expires_at_0="2098-01-01", expires_at_1="10:00:00")
    first, second = opened(path), opened(path)
    first(expires_at_0="2090-01-01")
    second(role="read")
    key.refresh_from_db()
    assert (key.expires_at.year, key.role) == (2090, "read")


def test_dreams_stay_paused(opened):
    first, second = opened("/dreams"), opened("/dreams")
    first(schedule="", MORI_DREAMS_PAUSED="on")
    second(schedule="", MORI_TIDY_HOUR="5")
    runtime_settings.forget()
    assert (runtime_settings.MORI_DREAMS_PAUSED, runtime_settings.MORI_TIDY_HOUR) == (True, 5)
