from briefs.models.footprints import Footprint
from briefs.models.precedents import Precedent, PrecedentUse
from briefs.models.profiles import Preference, Profile
from briefs.models.receipts import BriefReceipt

__all__ = ["BriefReceipt", "Footprint", "Precedent", "PrecedentUse", "Preference", "Profile"]
