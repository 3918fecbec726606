from memories.cleanup.retention import Rule, period
from mori_core.declarations import Declaration
from teamwork.messages.retention import expired_messages
from teamwork.models import Message
from teamwork.notifications import channels
from teamwork.wiki import mirror

DECLARATION = Declaration(
    retention_rules=[Rule("Messages that are dealt with", period, expired_messages)],
    models_to_reassign=[Message],
    on_merge=[channels.end_channels_of],
    merge_warnings=[channels.warn_of_ending],
    before_purge=[mirror.before_purge],
    after_purge=[mirror.after_purge],
)
