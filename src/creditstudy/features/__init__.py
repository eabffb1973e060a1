"""Step 2, features: columns become bins and matrices, learned from the rows given and no others."""
