<?xml version="1.0" ?>
<Force couplings="2" derivatives="2" exceptionEndStates="1" exceptionOffsets="1" exceptions="2" fullReactionField="1" globalParameters="2" ljCutoff="1.15" ljModifier="CharmmForceSwitch" meshMethod="BSpline" mixingRule="PairTable" particleEndStates="2" particleOffsets="1" particleSubsets="1" particles="3" relativeDielectric="2.5" type="FastNonbondedForce" typePairs="2" types="3" version="2">
	<ParticleTypes>
		<Particle t="0"/>
		<Particle t="2"/>
		<Particle t="0"/>
	</ParticleTypes>
	<TypePairs>
		<Pair c12="3.333333333333333e-07" c4="-.25" c6=".002" t1="0" t2="2"/>
		<Pair c12="0" c4=".5" c6="0" t1="1" t2="1"/>
	</TypePairs>
	<ParticleSubsets>
		<Particle index="1" subset="63"/>
	</ParticleSubsets>
	<Couplings>
		<Coupling a="1" aGlobal="" alpha=".5" alphaGlobal="" b="1" bGlobal="" c="6" cGlobal="" dispersionCorrection="1" forceGroup="-1" interpolation="" reversed="0" scale="lambda" softCore="Beutler" subset1="0" subset2="63"/>
		<Coupling a="2" aGlobal="power" alpha=".85" alphaGlobal="soft" b="1.5" bGlobal="decay" c="12" cGlobal="%3Cr%3E" dispersionCorrection="0" forceGroup="7" interpolation="lambda" reversed="1" scale="mu" softCore="Gapsys" subset1="63" subset2="5"/>
	</Couplings>
	<ParticleEndStates>
		<Particle eps=".7" index="0" sig=".3"/>
		<Particle eps="0" index="2" sig=".3333333333333333"/>
	</ParticleEndStates>
	<ExceptionEndStates>
		<Exception eps=".6" index="1" sig=".4"/>
	</ExceptionEndStates>
	<Derivatives>
		<Parameter name="mu"/>
		<Parameter name="lambda"/>
	</Derivatives>
	<NonbondedForce alpha="2.5" cutoff="1.2" dispersionCorrection="0" ewaldTolerance="1e-05" exceptionsUsePeriodic="1" forceGroup="3" includeDirectSpace="0" ljAlpha="1.5" ljnx="10" ljny="12" ljnz="14" method="5" name="ions" nx="20" ny="24" nz="28" recipForceGroup="4" rfDielectric="15" switchingDistance="1.1" useSwitchingFunction="1" version="4">
		<GlobalParameters>
			<Parameter default=".5" name="lambda"/>
			<Parameter default=".25" name="mu"/>
		</GlobalParameters>
		<ParticleOffsets>
			<Offset eps=".2" parameter="lambda" particle="2" q="1" sig=".1"/>
		</ParticleOffsets>
		<ExceptionOffsets>
			<Offset eps=".02" exception="0" parameter="lambda" q="-1" sig=".01"/>
		</ExceptionOffsets>
		<Particles>
			<Particle eps=".7" q="1" sig=".3"/>
			<Particle eps=".7" q="-.3333333333333333" sig=".3"/>
			<Particle eps=".7" q="1e-300" sig=".3"/>
		</Particles>
		<Exceptions>
			<Exception eps=".3" p1="0" p2="1" q=".1" sig=".2"/>
			<Exception eps="0" p1="2" p2="1" q="0" sig="1"/>
		</Exceptions>
	</NonbondedForce>
</Force>
