#!/bin/sh
# Runs the experiment of the PLFT paper (Dong, Song and Li, 2025) on MovieLens rating files: five
# models on user x film x month, trained on 10, 40 and 70 % of the ratings, then the rank tests.
#
#     examples/plft_protocol.sh ratings.csv [ratings.dat u.data ...] [FLAGS FOR tenfill compare]
#
# Every MovieLens layout has user, film, rating and time in that order, so columns go by position.
set -eu
exec "${TENFILL_COMMAND:-tenfill}" compare "$@" \
  --index 1,2,4:month --value 3 \
  --methods bnlft,nncp,wspred,nlf,plft \
  --hide random:0.9,random:0.6,random:0.3
