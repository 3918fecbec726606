"""The routes for a profile. None of them adds an entry: that is done in the browser."""

from datetime import datetime

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from briefs.precedents.screening import are_wanted_by
from briefs.profile import entries
from mori_core.api import Route, documented
from mori_core.serializers import Input, Text, shape

Entry = shape("Preference", handle=str, text=str)
Suggested = shape("SuggestedPreference", handle=str, said=str, at=datetime)
Answer = shape("Profile", preferences=[Entry], suggestions=[Suggested], precedents=bool)


class ProfileChange(Input):
    precedents = serializers.BooleanField(help_text="Whether your agents are told any.")


class Withdrawal(Input):
    handle = Text(max_length=40, help_text="A precedent's, as in p42, or a preference's.")


class OwnProfile(Route):
    @documented(Answer)
    def get(self, request: Request) -> Response:
        """Your preferences, and those that wait for you to confirm them."""
        return Response(
            {
                "preferences": entries.preferences_of(self.actor),
                "suggestions": entries.suggestions_for(self.actor),
                "precedents": are_wanted_by(self.actor),
            }
        )

    @documented(Answer, body=ProfileChange)
    def post(self, request: Request) -> Response:
        """Turn precedents on or off, for all your agents."""
        wanted = ProfileChange.read(self.body)["precedents"]
        entries.want_precedents(actor=self.actor, wanted=wanted)
        return self.get(request)


class Withdraw(Route):
    @documented(shape("Withdrawn", detail=str), body=Withdrawal)
    def post(self, request: Request) -> Response:
        """Stop a precedent, or one of your preferences, from being told."""
        handle = Withdrawal.read(self.body)["handle"]
        return Response({"detail": entries.withdraw(actor=self.actor, handle=handle)})
