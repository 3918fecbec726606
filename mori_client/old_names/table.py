"""Where each released name is now."""

# A released module, and the one that took its place. With "", all of its names are listed below.
MODULES = {
    "dreaming.budget": "dreaming.llm.budget",
    "dreaming.consulting": "dreaming.consult.consulting",
    "dreaming.distilling": "dreaming.distillers.base",
    "dreaming.gateway": "dreaming.llm.gateway",
    "dreaming.leases": "mori.core.leases",
    "dreaming.local": "",
    "dreaming.local.cues": "dreaming.distillers.prose.cues",
    "dreaming.local.distiller": "dreaming.distillers.local",
    "dreaming.local.documents": "dreaming.distillers.prose.documents",
    "dreaming.local.fixes": "",
    "dreaming.local.judge": "dreaming.distillers.prose.judge",
    "dreaming.local.sentences": "dreaming.distillers.prose.sentences",
    "dreaming.local.statements": "dreaming.distillers.prose.statements",
    "dreaming.local.wording": "dreaming.distillers.prose.wording",
    "dreaming.model_distiller": "dreaming.distillers.model",
    "dreaming.replies": "dreaming.llm.replies",
    "governance.admin.audit": "memories.admin",
    "governance.api": "",
    "governance.api.base": "mori.core.api",
    "governance.api.curation": "",
    "governance.api.export": "",
    "governance.api.filters": "memories.filters",
    "governance.api.gate": "governance.gate.api",
    "governance.api.idempotency": "governance.access.idempotency",
    "governance.api.memories": "governance.curation.api",
    "governance.api.review": "governance.review.api",
    "governance.api.search": "memories.api",
    "governance.api.team": "governance.team.api",
    "governance.audit_export": "memories.audit_export",
    "governance.browsing": "memories.browsing",
    "governance.bus": "governance.publishing.bus",
    "governance.decisions": "governance.review.decisions",
    "governance.exporting": "memories.exporting",
    "governance.flags": "governance.curation.flags",
    "governance.grouping": "governance.review.grouping",
    "governance.importing": "governance.review.importing",
    "governance.keys": "governance.access.keys",
    "governance.packs": "governance.gate.packs",
    "governance.packs.building": "governance.gate.packs.building",
    "governance.packs.files": "governance.gate.packs.files",
    "governance.packs.installing": "governance.gate.packs.installing",
    "governance.people": "governance.access.people",
    "governance.projects": "governance.access.projects",
    "governance.proposals": "governance.review.proposals",
    "governance.provisioning": "governance.access.provisioning",
    "governance.requirements": "governance.team.requirements",
    "governance.rights": "governance.access.rights",
    "governance.saving": "governance.review.saving",
    "governance.skills": "governance.team.skills",
    "governance.standards": "governance.curation.standards",
    "governance.statements": "governance.review.statements",
    "governance.throttle": "governance.access.throttle",
    "governance.verdicts": "governance.review.verdicts",
    "governance.views": "",
    "governance.views.accounts": "governance.access.accounts",
    "governance.views.base": "mori.core.views",
    "governance.views.browser": "memories.views",
    "governance.views.desk": "governance.review.desk",
    "governance.views.flags": "governance.curation.flag_views",
    "governance.views.forms": "governance.review.forms",
    "governance.views.gate": "governance.gate.views",
    "governance.views.memory": "governance.curation.views",
    "governance.views.paging": "mori.core.paging",
    "governance.views.queue": "governance.review.queue",
    "governance.views.requirements": "governance.team.views",
    "governance.views.sso": "governance.access.sso",
    "governance.wiki": "governance.publishing.wiki",
    "governance.wiki.mirror": "governance.publishing.wiki.mirror",
    "governance.wiki.repository": "governance.publishing.wiki.repository",
    "handoffs.actions": "handoffs.handoff.actions",
    "handoffs.api": "handoffs.handoff.api",
    "handoffs.briefs": "handoffs.brief.briefs",
    "handoffs.folding": "handoffs.handoff.folding",
    "handoffs.layout": "handoffs.brief.layout",
    "handoffs.offering": "handoffs.handoff.offering",
    "handoffs.polishing": "handoffs.handoff.polishing",
    "handoffs.refreshing": "handoffs.handoff.refreshing",
    "handoffs.selection": "handoffs.brief.selection",
    "handoffs.states": "handoffs.handoff.states",
    "handoffs.views": "handoffs.brief.views",
    "handoffs.wording": "handoffs.handoff.wording",
    "ingest.api": "ingest.capture.api",
    "ingest.document_source": "ingest.documents.document_source",
    "ingest.intake": "ingest.capture.intake",
    "ingest.parsers": "ingest.documents.parsers",
    "ingest.parsers.commits": "ingest.documents.parsers.commits",
    "ingest.parsers.decisions": "ingest.documents.parsers.decisions",
    "ingest.parsers.parts": "ingest.documents.parsers.parts",
    "ingest.parsers.pdf": "ingest.documents.parsers.pdf",
    "ingest.parsers.prose": "ingest.documents.parsers.prose",
    "ingest.parsers.rules": "ingest.documents.parsers.rules",
    "ingest.parsers.transcripts": "ingest.documents.parsers.transcripts",
    "ingest.raw": "ingest.capture.raw",
    "ingest.session_source": "ingest.capture.session_source",
    "ingest.sessions": "ingest.capture.sessions",
    "memories.actors": "mori.core.actors",
    "memories.background": "mori.core.background",
    "memories.errors": "mori.core.errors",
    "memories.times": "mori.core.times",
    "mori.commands": "",
    "mori.commands.access": "governance.management.commands.key",
    "mori.commands.data": "mori.management.archives",
    "mori.commands.packs": "governance.management.commands.pack",
    "mori.commands.provider": "mori.management.commands.setup",
    "mori.commands.serve": "mori.management.serving",
    "mori.commands.service": "mori.management.commands.service",
    "mori.commands.upkeep": "memories.management.commands.audit",
    "mori_client.anchors": "mori_client.hooks.anchors",
    "mori_client.capture": "mori_client.hooks.capture",
    "mori_client.drainer": "mori_client.hooks.drainer",
    "mori_client.enrichment": "mori_client.hooks.enrichment",
    "mori_client.errors": "mori_client.common.errors",
    "mori_client.events": "mori_client.common.events",
    "mori_client.files": "mori_client.common.files",
    "mori_client.front_matter": "mori_client.common.front_matter",
    "mori_client.gathering": "mori_client.commands.gathering",
    "mori_client.home": "mori_client.common.home",
    "mori_client.hook": "mori_client.hooks.hook",
    "mori_client.identity": "mori_client.common.identity",
    "mori_client.local_tools": "mori_client.commands.local_tools",
    "mori_client.mcp_bridge": "mori_client.commands.mcp_bridge",
    "mori_client.notices": "mori_client.hooks.notices",
    "mori_client.recall": "mori_client.hooks.recall",
    "mori_client.redaction": "mori_client.common.redaction",
    "mori_client.sessions": "mori_client.hooks.sessions",
    "mori_client.shapes": "mori_client.common.shapes",
    "mori_client.spool": "mori_client.hooks.spool",
    "mori_client.startup": "mori_client.hooks.startup",
    "mori_client.text": "mori_client.common.text",
    "mori_client.uploading": "mori_client.commands.uploading",
}
# A released module, then the new home of each name that left it. `old=new` was renamed too.
NAMES = {
    "dreaming.api": {
        "dreaming.consult.serializers": "Advice Attachment ConsultInput",
        "dreaming.serializers": "DreamQuery Dreamed",
        "dreaming.consult.api": "OneConsult StartConsult",
    },
    "governance.views.accounts": {
        "governance.access.confirmation": "CONFIRMATION_SECONDS needs_confirmation to_confirmation"
    },
    "dreaming.dreams": {"dreaming.material": "CHUNK_CHARACTERS CHUNK_EVENTS"},
    "dreaming.ingestion.api": {
        "dreaming.ingestion.serializers": (
            "Commit GitInput GitRef Report UploadInput describe_ingestion"
        )
    },
    "dreaming.ingestion.estimating": {"dreaming.ingestion.previewing": "preview"},
    "dreaming.local.fixes": {
        "handoffs.handoff.folding": "error_line",
        "dreaming.distillers.failures": "fixes",
    },
    "dreaming.local.wording": {"memories.wording": "NO_REASON"},
    "dreaming.model_distiller": {"dreaming.distillers.record": "as_line"},
    "governance.admin": {"memories": "audit=admin"},
    "governance.admin.base": {
        "mori.core.admin": "MoriAdmin when",
        "memories.filters": "ProjectFilter",
    },
    "governance.admin.projects": {"governance.admin.memories": "MemoryAdmin=GovernedMemoryAdmin"},
    "governance.api.base": {
        "mori.core.serializers": (
            "InProject Input MAX_ID Text complaints number optional_text shape texts"
        ),
        "governance.access.authentication": "KeyAuthentication",
        "governance.access.schema": "KeyScheme",
    },
    "governance.api.curation": {
        "governance.curation.api": (
            "DecideFlag GiveFeedback History Protect Restore RollBack Supersede Unsupersede"
        ),
        "governance.curation.serializers": (
            "Feedback FlagDecision Noted Protection Rollback Succession"
        ),
    },
    "governance.api.export": {"memories.api": "Export", "memories.serializers": "ExportQuery"},
    "governance.api.gate": {
        "governance.gate.serializers": "OfProject VerdictReport WaiverInput WaiverShape"
    },
    "governance.api.memories": {
        "memories.serializers": ("ContentInput MemoryQuery MemorySummary SearchFilters"),
        "governance.curation.serializers": "Deletion MemoryDetail MemoryInput Quote",
        "governance.review.serializers": "Saved describe",
    },
    "governance.api.review": {
        "memories.api": "Audit AuditFilters",
        "memories.serializers": "AuditQuery",
        "governance.review.serializers": (
            "BulkDecision Decision Item=ProposalSerializer ProposalQuery SeenInput VerdictInput"
            " describe_proposal"
        ),
        "governance.curation.api": "FlagList",
    },
    "governance.api.search": {"memories.serializers": "Result=Hit SearchQuery"},
    "governance.api.team": {
        "governance.publishing.api": "Bus PingBus Updates",
        "governance.team.serializers": (
            "Checklist DeviceReport RequirementInput RequirementQuery StatusInput"
        ),
        "governance.publishing.serializers": "Note UpdateQuery",
    },
    "governance.curation": {
        "governance.curation.editing": "delete keep restore roll_back",
        "memories.lifecycle": "erase protect supersede unsupersede",
    },
    "governance.flags": {"governance.curation.anchors": "AnchorFinding report_anchors"},
    "governance.gate": {
        "governance.gate.policy": (
            "MAX_WAIVER_DAYS describe_waiver grant_waiver policy_of record_verdict revoke_waiver"
        )
    },
    "mori_client.drainer": {
        "mori_client.hooks.sending": "BATCH_CHARACTERS BATCH_EVENTS note_status"
    },
    "governance.keys": {"mori.core.errors": "Unauthorized"},
    "governance.projects": {
        "governance.access.merging": "merge_projects",
        "memories.merging": "MOVERS=HANDLERS mover=reassign_rows",
    },
    "governance.views.base": {"governance.access.authentication": "KEY_IN_SESSION"},
    "governance.views.queue": {"governance.review.card": "card_context"},
    "governance.views.browser": {"memories.views": "SHELVES=TIER_CHOICES"},
    "governance.views.forms": {"memories.scopes": "GLOBAL"},
    "governance.views.memory": {"memories.views": "compare"},
    "handoffs.api": {
        "handoffs.brief.serializers": "BRIEF BriefQuery Finding Start describe_brief",
        "handoffs.handoff.serializers": (
            "Ending HandoffInput HandoffQuery HandoffShape=HandoffSerializer Origin"
            " describe_handoff"
        ),
        "handoffs.brief.api": "GetBrief Recall StartSession",
    },
    "handoffs.briefs": {
        "handoffs.brief.layout": "Brief",
        "handoffs.brief.changes": "compose_delta",
        "handoffs.brief.receipts": "leave_receipt",
    },
    "handoffs.messaging.api": {
        "handoffs.messaging.serializers": (
            "InboxQuery Many MessageInput NoticeRequest One=MessageSerializer TaskClaim"
            " TaskOutcome describe_message"
        )
    },
    "handoffs.models.handoffs": {"handoffs.models.receipts": "BriefReceipt BriefReceiptQuerySet"},
    "handoffs.selection": {"mori_client.common.places": "applies_in"},
    "handoffs.wording": {"mori.core.fence": "fence"},
    "mori_client.harnesses.claude_style": {"mori_client.harnesses.droid": "Droid"},
    "mori_client.harnesses.mcp_only": {"mori_client.harnesses.goose": "Goose"},
    "mori_client.install.wiring": {
        "mori_client.install.layouts": "Location antigravity_entry remove_and_prune"
    },
    "ingest.api": {
        "ingest.capture.serializers": (
            "BatchInput EventInput EventQuery HookInput RawAnswer RawQuery describe_event"
        )
    },
    "ingest.capture": {
        "ingest.capture.storing": "IDLE_BEFORE_DREAM Receipt store_events",
        "mori_client.common.events": "MAX_BATCH",
    },
    "ingest.documents": {
        "ingest.documents.uploads": (
            "FOCUSES MAX_FILES Terms draft_document get_ingestion ingest_now start_ingestion"
        ),
        "ingest.documents.sections": (
            "discard_documents empty_documents index_sections store_sections"
        ),
        "ingest.documents.undoing": "undo_ingestion",
        "ingest.documents.versions": "check_not_ingested new_sections",
    },
    "memories.models.memory": {"memories.models.usage": "Retrieval Usage"},
    "memories.search.backends": {"memories.search.backends": "shelf=partition"},
    "memories.templatetags.text": {"mori.core.times": "ago"},
    "mori_client.commands.gathering": {"mori_client.commands.history": "past_sessions"},
    "mori.commands": {"mori.core.commands": "Command explained on_the_store start_django"},
    "mori.commands.access": {
        "governance.management.commands.invite": "invite",
        "mori.cli": "register",
    },
    "mori.commands.data": {
        "mori.management.commands.backup": "backup",
        "mori.management.commands.export": "export",
        "mori.management.commands.import": "import_data",
        "mori.management.commands.move_to_postgres": "move_to_postgres",
        "mori.cli": "register",
        "mori.management.commands.restore": "restore",
        "governance.management.commands.wiki": "wiki",
    },
    "mori.commands.packs": {"mori.cli": "register"},
    "mori.commands.provider": {"mori.cli": "register"},
    "mori.commands.serve": {
        "mori.management.commands.beat": "beat",
        "mori.management.commands.demo": "demo",
        "mori.cli": "register",
        "mori.management.commands.up": "up",
        "mori.management.commands.web": "web",
        "mori.management.commands.worker": "worker",
    },
    "mori.commands.service": {"mori.cli": "register"},
    "mori.commands.upkeep": {
        "ingest.management.commands.purge": "purge",
        "mori.cli": "register",
        "memories.management.commands.reindex": "reindex",
    },
    "mori.urls": {"mori.core.converters": "IdConverter"},
    "mori.web.views": {"mori.web.api": "ProjectList Smoke Status WhoAmI"},
}
# Today's module and class, then the attributes that were renamed.
ATTRIBUTES = {
    "governance.admin.keys": {"KeyAdmin": "reach=project_names standing=status_text"},
    "mori.core.admin": {"MoriAdmin": "when_empty=empty_message"},
}
