-- Stores each member's ask, so that every export of a campaign has the same amounts.
update outreach.members set ask_low = asks.ask_low, ask = asks.ask, ask_high = asks.ask_high
from giving.asks
where members.campaign_id = $campaign_id and asks.list_name = $list_name and members.donor_id = asks.donor_id
