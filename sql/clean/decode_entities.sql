-- Returns `cell` with its HTML entities decoded. It calls the frozen decoder of the erasure digests: to decode
-- differently, replace this call and leave that macro unchanged.
create or replace macro clean.decode_entities(cell) as
erasure.v2_decode_entities(cell);
