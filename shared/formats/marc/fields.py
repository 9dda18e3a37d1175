"""pymarc's fields and records, also where a library system goes beyond the standard."""

from pymarc import Field, Leader, Record

LEADER_LENGTH = 24


def control_field(tag: str, data: str) -> Field:
    """pymarc would drop the data of one such as Aleph's `FMT`."""
    field = Field(tag)
    field.control_field, field.data = True, data
    return field


def record_of(fields: list[Field], leader: str) -> Record:
    """Aleph gives the leader as a field."""
    record = Record(fields=fields, to_unicode=False)
    leader = leader or next((it.data or "" for it in fields if it.tag == "LDR"), "")
    record.leader = Leader(leader.ljust(LEADER_LENGTH)[:LEADER_LENGTH])
    return record
