-- Delete the people in $erased from appeal responses and response model inputs. The model is refitted without them.
delete from results.letters
using $erased as erased
where coalesce(letters.list_name = erased.list_name, true) and letters.donor_id = erased.donor_id;

delete from scores.inputs
using $erased as erased
where inputs.list_name = erased.list_name and inputs.donor_id = erased.donor_id
