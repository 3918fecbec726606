"""Distils with no language model: by the local judge, and by a document's form."""

from dataclasses import replace

from dreaming.distillers.local.corrected_calls import corrections, with_corrections
from dreaming.distillers.local.documents import findings_in
from dreaming.distillers.local.failed_commands import fixes
from dreaming.distillers.local.prompts import findings_in_prompt, turns_in
from dreaming.distillers.local.prose import diagnoses
from dreaming.findings import Distillate, Material, Priority
from mori_common.language.voices import Voice

_FOCUS = {
    "decisions": ("decision",),
    "architecture": ("decision", "project"),
    "conventions": ("pattern",),
    "gotchas": ("pattern",),
}


class LocalDistiller:
    name = "local"

    def distil(self, material: Material) -> Distillate:
        everything = [*material.earlier, *material.segments]
        files = [
            (s.files[0], s.whole_text)
            for s in everything
            if len(s.files) == 1 and s.files[0][:1] != "/"
        ]
        has_failure = any(segment.failed for segment in everything)
        findings = list(fixes(material.earlier, material.segments))
        for segment, setting in turns_in(material.earlier, material.segments):
            findings += findings_in_prompt(segment, setting, files)
        findings = with_corrections(
            findings, list(corrections(material.earlier, material.segments))
        )
        for segment in material.segments:
            if segment.voice == Voice.AGENT and has_failure:
                causes = diagnoses(segment, files)
                findings += [replace(f, confidence=0.1, priority=Priority.LEAD) for f in causes]
            elif segment.voice == Voice.DOCUMENT:
                findings += findings_in(segment)
        kinds = _FOCUS.get(material.focus)
        findings = [finding for finding in findings if not kinds or finding.type in kinds]
        return Distillate(findings)
