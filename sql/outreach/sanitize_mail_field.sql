-- Joins the lines of `cell`, and removes leading characters that would start a spreadsheet formula. They are removed
-- rather than escaped, because an escape character would be printed on the envelope.
create or replace macro outreach.sanitize_mail_field(cell) as
regexp_replace(regexp_replace(cell, ' *[\r\n]+ *', ', ', 'g'), '^[-=+@,\s]+', '');
