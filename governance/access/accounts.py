"""Signing in and out, choosing a password, and confirming it before a risky change."""

import time
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.forms import SetPasswordMixin
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_POST

from governance.access import keys, people, throttle
from governance.access.authentication import KEY_IN_SESSION
from mori.core.actors import Actor
from mori.core.errors import Refusal
from mori.core.views import page
from mori_client.common.text import clean

CONFIRMATION_SECONDS = 900


@receiver(user_logged_in)
def _note_confirmation(request: HttpRequest, **_: object) -> None:
    request.session["confirmed_at"] = time.time()


def needs_confirmation(request: HttpRequest) -> bool:
    return bool(time.time() - request.session.get("confirmed_at", 0) > CONFIRMATION_SECONDS)


def to_confirmation(request: HttpRequest) -> HttpResponse:
    return redirect(f"{reverse('confirm')}?{urlencode({'next': request.get_full_path()})}")


def next_page(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return (
        wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else ""
    )


def _check_password(request: HttpRequest, name: str) -> User:
    address = request.META.get("REMOTE_ADDR", "")
    throttle.limit_login(name, address)
    user = auth.authenticate(
        request, username=name, password=clean(request.POST.get("password", ""))
    )
    if not isinstance(user, User):
        raise Refusal("That name and password do not match.")
    throttle.forgive_login(name, address)
    return user


@csrf_protect
def sign_in(request: HttpRequest) -> HttpResponse:
    context = {
        "title": "Sign in",
        "next": next_page(request),
        "sso": bool(settings.MORI_OIDC_ISSUER),
    }
    if request.method != "POST":
        return render(request, "accounts/login.html", {**context, "has_admin": people.has_admin()})
    try:
        if secret := request.POST.get("key", "").strip():
            key = keys.find_key(secret)
            auth.logout(request)
            request.session[KEY_IN_SESSION] = key.pk
            return redirect("browser")
        auth.login(
            request, _check_password(request, clean(request.POST.get("username", "")).strip())
        )
    except Refusal as refusal:
        status = 429 if refusal.status == 429 else 200
        context |= {"error": str(refusal), "has_admin": people.has_admin()}
        return render(request, "accounts/login.html", context, status=status)
    return redirect(next_page(request) or "admin:index")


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
    }
    if request.method == "POST" and actor.key_id is None:
        try:
            _check_password(request, actor.user_name)
        except Refusal as refusal:
            context["error"] = str(refusal)
        else:
            _note_confirmation(request)
            return redirect(next_page(request) or "admin:index")
    return render(request, "accounts/confirm.html", context)


class SetUpForm(SetPasswordMixin, forms.Form):  # type: ignore[type-arg]
    username = forms.CharField(max_length=150, validators=[User.username_validator])
    password1, password2 = SetPasswordMixin.create_password_fields(label2="Password again")
    password1.help_text, password2.help_text = "At least 8 characters, and not a common one.", ""

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, initial={"username": user.username}, label_suffix="")
        self.user = user

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.user.pk).exists():
            raise forms.ValidationError("Someone has that name already.")
        return name

    def clean_password2(self) -> str:
        self.validate_passwords()
        return str(self.cleaned_data.get("password2", ""))

    def clean(self) -> None:
        self.validate_password_for_user(self.user)


def set_up(request: HttpRequest, token: str) -> HttpResponse:
    invitation = people.find_invitation(token)
    form = SetUpForm(invitation.user, request.POST or None)
    form.fields["username"].disabled = not invitation.makes_admin
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
        auth.login(request, people.accept_invitation(token=token, name=name, password=password))
        return redirect("admin:index")
    title = "Create the admin account" if invitation.makes_admin else "Choose your password"
    return render(request, "accounts/setup.html", {"title": title, "form": form})
