-- Deletes the stored scores of donors who have refused profiling.
delete from scores.predictions
using outreach.suppressed
where
    predictions.list_name = suppressed.list_name and predictions.donor_id = suppressed.donor_id
    and not outreach.may_be_profiled(suppressed.marks);

delete from scores.superseded
using outreach.suppressed
where
    superseded.list_name = suppressed.list_name and superseded.donor_id = suppressed.donor_id
    and not outreach.may_be_profiled(suppressed.marks);

delete from scores.secondary_predictions
using outreach.suppressed
where
    secondary_predictions.list_name = suppressed.list_name and secondary_predictions.donor_id = suppressed.donor_id
    and not outreach.may_be_profiled(suppressed.marks);

delete from scores.inputs
using outreach.suppressed
where
    inputs.list_name = suppressed.list_name and inputs.donor_id = suppressed.donor_id
    and not outreach.may_be_profiled(suppressed.marks)
