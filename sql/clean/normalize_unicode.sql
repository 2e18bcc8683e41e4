-- Returns the cell in NFC form, with the full-width letters and digits of East Asian keyboards converted to ASCII. Most
-- cells are ASCII, and are returned at once.
create or replace macro clean.normalize_unicode(cell) as
case
    when strlen(cell) = length(cell) then cell
    else translate(
        nfc_normalize(cell),
        '０１２３４５６７８９．，－＋／：＄％（）ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ',
        '0123456789.,-+/:$%()ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'
    )
end;
