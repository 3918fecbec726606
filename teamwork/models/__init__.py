from teamwork.models.channels import Channel
from teamwork.models.devices import Device
from teamwork.models.messages import Message, MessageQuerySet

__all__ = ["Channel", "Device", "Message", "MessageQuerySet"]
