"""Signing in and out, and choosing, changing or confirming a password."""

from typing import Any

from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.forms import SetPasswordMixin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_POST

from governance.access import keys, people, rate_limits, reauthentication, second_factors
from governance.access.authentication import open_with_key
from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.errors import Forbidden, Refusal
from mori_core.views import page


def next_page(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    is_local = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_local else ""


def let_in(request: HttpRequest, user: User, destination: str = "") -> HttpResponse:
    """Signs the user in, after asking for their second factor if they have one."""
    if request.user.is_authenticated and request.user == user:  # Only reauthenticating.
        auth.login(request, user)
        return redirect(destination or "admin:index")
    auth.logout(request)
    response: HttpResponse = perform_login(request, user, redirect_url=destination or None)
    return response


def _check_password(request: HttpRequest, name: str) -> User:
    address = request.META.get("REMOTE_ADDR", "")
    rate_limits.limit_login(name, address)
    known = people.find_user(name)
    user = auth.authenticate(
        request,
        username=known.username if known else name,
        password=clean(request.POST.get("password", "")),
    )
    if not isinstance(user, User):
        raise Refusal("That name and password do not match.")
    rate_limits.forgive_login(name, address)
    return user


@csrf_protect
def sign_in(request: HttpRequest) -> HttpResponse:
    context = {
        "title": "Sign in",
        "next_field": forms.HiddenInput().render("next", next_page(request)),
        "next": next_page(request),
        "sso": bool(settings.MORI_OIDC_ISSUER),
    }
    if request.method != "POST":
        return render(request, "accounts/login.html", {**context, "has_admin": people.has_admin()})
    try:
        if secret := request.POST.get("key", "").strip():
            open_with_key(request, keys.find_key(secret))
            return redirect("browser")
        user = _check_password(request, clean(request.POST.get("username", "")).strip())
    except Refusal as refusal:
        status = 429 if refusal.status == 429 else 200
        context |= {"error": str(refusal), "has_admin": people.has_admin()}
        return render(request, "accounts/login.html", context, status=status)
    return let_in(request, user, next_page(request))


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("login")


@page
def confirm(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {
        "title": "Confirm that it is you",
        "next": next_page(request),
        "sso": bool(settings.MORI_OIDC_ISSUER),
        "is_held": reauthentication.holds_form_for(request, next_page(request)),
    }
    if request.method == "POST" and actor.key_id is None:
        try:
            _check_password(request, actor.user_name)
        except Refusal as refusal:
            context["error"] = str(refusal)
        else:
            reauthentication.note_confirmation(request)
            return redirect(next_page(request) or "admin:index")
    return render(request, "accounts/confirm.html", context)


class NewPasswordForm(SetPasswordMixin, forms.Form):  # type: ignore[type-arg]
    password1, password2 = SetPasswordMixin.create_password_fields(label2="Password again")
    password1.help_text, password2.help_text = "At least 8 characters, and not a common one.", ""

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, initial={"username": user.username}, label_suffix="")
        self.user = user

    def clean_password2(self) -> str:
        self.validate_passwords()
        return str(self.cleaned_data.get("password2", ""))

    def clean(self) -> None:
        self.validate_password_for_user(self.user)


class SetUpForm(NewPasswordForm):
    username = forms.CharField(max_length=150, validators=[User.username_validator])
    field_order = ("username",)

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if people.find_user(name) not in (None, self.user):
            raise forms.ValidationError("Someone has that name already.")
        return name


class ChangePasswordForm(NewPasswordForm):
    password = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    field_order = ("password",)

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(user, data)
        self.fields["password1"].label = "New password"
        self.fields["password2"].label = "New password again"


def set_up(request: HttpRequest, token: str) -> HttpResponse:
    invitation = people.find_invitation(token)
    form = SetUpForm(invitation.user, request.POST or None)
    form.fields["username"].disabled = not invitation.makes_admin
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
        user = people.accept_invitation(token=token, name=name, password=password)
        rate_limits.lift_lock_out(user.username, request.META.get("REMOTE_ADDR", ""))
        return let_in(request, user)
    context = {
        "title": "Create the admin account" if invitation.makes_admin else "Choose your password",
        "form": form,
        "sso_invitation": token if settings.MORI_OIDC_ISSUER else "",
    }
    return render(request, "accounts/setup.html", context)


@page
def account(request: HttpRequest, actor: Actor) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        raise Forbidden("A key has no account. Sign in as a person.")
    form = ChangePasswordForm(user, request.POST or None)
    if form.is_valid():
        try:
            _check_password(request, user.username)
        except Refusal as refusal:
            form.add_error("password", str(refusal))
        else:
            people.set_password(user=user, password=form.cleaned_data["password1"])
            auth.update_session_auth_hash(request, user)
            messages.success(request, "Password changed. Your other browsers are signed out.")
            return redirect("account")
    context = {"title": "Your account", "form": form, "factors": second_factors.kinds_of(user)}
    return render(request, "accounts/account.html", context)
